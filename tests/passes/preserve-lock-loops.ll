; RUN: --target gfx942
; RUN(INDEPENDENT): --target sm_90

; INDEPENDENT-NOT: volatile
; INDEPENDENT: store atomic i32 0, ptr %lock
; INDEPENDENT-NEXT: call void @__ferry_finish_unlock()

; CHECK-LABEL: @locks(
; CHECK: %is_done = load volatile i32, ptr %done
define void @locks(ptr %lock) {
  %done = alloca i32
  store i32 0, ptr %done
  br label %test
test:
  %is_done = load i32, ptr %done
  %goes_on = icmp eq i32 %is_done, 0
  br i1 %goes_on, label %try, label %exit
try:
  %old = atomicrmw xchg ptr %lock, i32 1 acquire
  %is_mine = icmp eq i32 %old, 0
  br i1 %is_mine, label %critical, label %latch
critical:
  store atomic i32 0, ptr %lock release, align 4
  store i32 1, ptr %done
  br label %latch
latch:
  br label %test
exit:
  ret void
}

; CHECK-LABEL: @counts(
; CHECK: %i = load i32, ptr %counter
define void @counts(ptr %cell) {
  %counter = alloca i32
  br label %loop
loop:
  %i = load i32, ptr %counter
  %old = atomicrmw xchg ptr %cell, i32 %i acquire
  %next = add i32 %i, 1
  store i32 %next, ptr %counter
  %goes_on = icmp ult i32 %next, 8
  br i1 %goes_on, label %loop, label %exit
exit:
  ret void
}
