; RUN:

; CHECK-LABEL: @locals(
; CHECK-NEXT: %escapes = alloca i32
; CHECK-NEXT: call void @use(ptr %escapes)
; CHECK-NEXT: ret i32 %x
define i32 @locals(i32 %x) {
  %plain = alloca i32
  %escapes = alloca i32
  store i32 %x, ptr %plain
  call void @use(ptr %escapes)
  %result = load i32, ptr %plain
  ret i32 %result
}

declare void @use(ptr)

; A shift by 32 has no meaning yet, so nothing follows from it.
; CHECK-LABEL: @folds_nothing(
; CHECK: ret i1 %is_empty
define i1 @folds_nothing(i32 %n) {
  %mask = lshr i32 -1, %n
  %is_empty = icmp eq i32 %mask, 0
  ret i1 %is_empty
}
