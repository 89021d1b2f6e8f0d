; RUN: --target sm_90 --set known.is_draft=1

; A draft keeps variables in registers, but does not unroll a loop of unknown length.
; CHECK-NOT: alloca
; CHECK: store i32
; CHECK-NOT: store
define void @entry(ptr %block, i64 %count) {
start:
  %counter = alloca i64
  store i64 0, ptr %counter
  br label %loop
loop:
  %index = load i64, ptr %counter
  %place = getelementptr i32, ptr %block, i64 %index
  %value = trunc i64 %index to i32
  store i32 %value, ptr %place
  %next = add nuw i64 %index, 1
  store i64 %next, ptr %counter
  %goes_on = icmp ult i64 %next, %count
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
