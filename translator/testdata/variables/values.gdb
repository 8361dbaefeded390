break scalars
break many
break aggregates
break rotated
break stop
continue
output c => -5 '\373'
output b => true
output unused ~> 300
output wide => 1099511627776
output d => 2.5
output f => 0.25
output s => "ello"
output global => 42
output *kept => "hello"
output counts => {{1, 2, 3}, {4, 5, 6}}
output colour => BLUE
output (long long)HUGE => 1099511627776
output flags => {a = 5, b = -3, c = true, d = -34359738368}
output either => {i = 16909060, bytes = "\004\003\002\001"}
output list.next->next->inner => 7
output lanes => {1, 2, 3, 4}
whatis counts => type = volatile count_t [2][3]
whatis handler => type = int (* volatile)(int)
whatis variadic => type = int (int, ...)
whatis aggregates => type = int (struct point, struct large)
ptype count_t => type = unsigned short
continue
info args => a = 1 b = 2 c = 3 d = 4 e = 5 f = 6 g = 7 h = 8 i = 9 j = 10
continue
output p => {x = 3, y = 4}
output l => {a = {1, 2, 3, 4, 5}, name = "large"}
continue
output from->inner + end->inner => 14
continue
up
output taken => 20
output array => {20, 21, 22}
output aligned => {x = 20, y = -20}
output calls => 30
continue
up
output taken => 77
continue
up
output n => 4
output squares ~> {0, 1, 4, 9}
continue
continue
continue
up
output i => 2
output sum => 3
output previous ~> 1
output n => 4
continue
continue
up
output operand => 6
output doubled ~> 12
up
output sum ~> 6
output previous ~> 3
up
output k ~> 1
continue
up
output early ~> 8
output changed ~> 2
output stored ~> 3
