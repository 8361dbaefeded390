break references
break stop
continue
output lvalue + 0 => 3
output rvalue + 0 => 4
whatis references => type = int (int &, const long &&)
output outer::v1::counter => 3
output outer::Both::instances => 6
output outer::Both::limit => -8
output outer::Both::ratio => 1.5
output pair => {items = {5, 6}}
output other => {items = {7, 8}}
whatis pair => type = Array<short, 2, char, long>
python print(gdb.parse_and_eval("pair").type.template_argument(0)) => short
python print(gdb.parse_and_eval("pair").type.template_argument(1)) => 2
output member => &outer::Left::left
output per_thread => 12
continue
up
output secret => 0.5
output mode => outer::Mode::On
output this->id => 1
output left + right => 116
output hidden => 4
frame function main
output number => 7
output local => Local
output counter => 3
disable
output both.size() => 4
enable
set print object on
output base->secret => 0.5
continue
up
output more => 4
output this->number + 0 => 7
