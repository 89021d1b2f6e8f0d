; RUN:

; CHECK-LABEL: @wraps(
; CHECK-NEXT: %next = add nsw i32 %x, 1
; CHECK-NEXT: %grows = icmp sgt i32 %next, %x
; CHECK-NEXT: call void @use(i32 %next, i1 %grows)
define void @wraps(i32 %x) {
  %next = add nsw i32 %x, 1
  %twin = add nsw i32 %x, 1
  %grows = icmp sgt i32 %twin, %x
  call void @use(i32 %next, i1 %grows)
  ret void
}

declare void @use(i32, i1)
