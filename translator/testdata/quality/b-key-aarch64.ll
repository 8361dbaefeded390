; A function signs its return address with the key that it names: pacibsp and autibsp.
; want: hint #27 .* hint #31 ret
; unwanted: hint #2[59]
target triple = "aarch64-linux-gnu"

define void @f() "sign-return-address"="all" "sign-return-address-key"="b_key" {
  ret void
}
