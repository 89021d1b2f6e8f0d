; RUN: --target spirv --set block_bytes=256

; The code generator gets no phi or select of a struct, even in a loop that is one block.
; CHECK: define spir_kernel void @entry(
; CHECK-NOT: {{(phi|select i1 .*,) [{[]}}
; CHECK: phi i64
; CHECK-NOT: {{(phi|select i1 .*,) [{[]}}
define void @entry(ptr %block) {
start:
  %data = load ptr, ptr %block
  br label %loop

loop:
  %pair = phi { i64, [1 x i32] } [ zeroinitializer, %start ], [ %next, %loop ]
  %first = extractvalue { i64, [1 x i32] } %pair, 0
  %second = extractvalue { i64, [1 x i32] } %pair, 1, 0
  store volatile i32 %second, ptr %data
  %seen = load volatile i64, ptr %data
  %changed = insertvalue { i64, [1 x i32] } %pair, i64 %seen, 0
  %is_same = icmp eq i64 %first, %seen
  %next = select i1 %is_same, { i64, [1 x i32] } { i64 1, [1 x i32] [i32 2] }, { i64, [1 x i32] } %changed
  %is_done = icmp eq i64 %seen, 9
  br i1 %is_done, label %end, label %loop

end:
  ret void
}
