# Arithmetic, calls, strings, arrays and regular expressions.
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
BEGIN {
  for (i = 0; i < 1000000; i++) sum = (sum + i * 7) % 1000003
  for (i = 0; i < 60000; i++) {
    line = "alpha" i % 97 " beta" i % 1013 " gamma " i
    n = split(line, field, " ")
    for (j = 1; j <= n; j++) count[field[j]]++
    if (line ~ /[a-z]+[0-9]*3 +b.*1$/) matches += gsub(/a+/, "<&>", line)
  }
  print sum, fib(26), length(count), matches
}
