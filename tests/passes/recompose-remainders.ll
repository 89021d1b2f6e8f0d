; RUN:

; CHECK-LABEL: @remainders(
; CHECK: srem i64 %i, %n
; CHECK: urem i64 %i, %n
define i64 @remainders(i64 %i, i64 %n) {
  %quotient = sdiv i64 %i, %n
  %product = mul i64 %quotient, %n
  %signed = sub i64 %i, %product
  %quotient.u = udiv i64 %i, %n
  %product.u = mul i64 %quotient.u, %n
  %unsigned = sub i64 %i, %product.u
  %sum = add i64 %signed, %unsigned
  ret i64 %sum
}

; CHECK-LABEL: @other_factor(
; CHECK: %rest = sub i64 %i, %product
define i64 @other_factor(i64 %i, i64 %n, i64 %m) {
  %quotient = sdiv i64 %i, %n
  %product = mul i64 %quotient, %m
  %rest = sub i64 %i, %product
  ret i64 %rest
}

; CHECK-LABEL: @guarded(
; CHECK: srem i64 %i, %divisor
define i64 @guarded(i64 %i, i64 %n) {
  %is_zero = icmp eq i64 %n, 0
  %divisor = select i1 %is_zero, i64 1, i64 %n
  %quotient = sdiv i64 %i, %divisor
  %product = mul i64 %quotient, %n
  %rest = sub i64 %i, %product
  ret i64 %rest
}
