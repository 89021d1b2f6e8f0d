; RUN: --target sm_90

; CHECK-LABEL: @entry(
; CHECK-NOT: switch
; CHECK: select
; CHECK-LABEL: @divides(
; CHECK: switch
; CHECK-LABEL: @covers(
; CHECK-NOT: switch
; CHECK: select
define void @entry(ptr %block) {
start:
  %kind = load volatile i32, ptr %block
  %count = load volatile i32, ptr %block
  switch i32 %kind, label %join [ i32 3, label %more
                                  i32 9, label %less ]
more:
  %plus = add i32 %count, 5
  br label %join
less:
  %times = mul i32 %count, 7
  br label %join
join:
  %result = phi i32 [ %count, %start ], [ %plus, %more ], [ %times, %less ]
  store i32 %result, ptr %block
  ret void
}

define i32 @divides(i32 %kind, i32 %count) {
start:
  switch i32 %kind, label %join [ i32 3, label %more
                                  i32 9, label %less ]
more:
  %plus = add i32 %count, 5
  br label %join
less:
  %share = udiv i32 7, %count
  br label %join
join:
  %result = phi i32 [ %count, %start ], [ %plus, %more ], [ %share, %less ]
  ret i32 %result
}

define i32 @covers(i32 %kind, i32 %count) {
start:
  switch i32 %kind, label %never [ i32 0, label %more
                                   i32 1, label %less
                                   i32 2, label %join ]
never:
  unreachable
more:
  %plus = add i32 %count, 5
  br label %join
less:
  %times = mul i32 %count, 7
  br label %join
join:
  %result = phi i32 [ %count, %start ], [ %plus, %more ], [ %times, %less ]
  ret i32 %result
}
