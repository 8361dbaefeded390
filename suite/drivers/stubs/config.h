// Stands for the header that configure would write.
