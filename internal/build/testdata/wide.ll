define void @integer(i128 %x) {
}
define void @quad(float %f, fp128 %x) {
}
define void @plain(i64 %x) {
}
