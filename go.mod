module example.com/sz

go 1.26.0
