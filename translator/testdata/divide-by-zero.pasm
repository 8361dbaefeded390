func void _start info
  unused = udiv info 0
  ret
