; RUN: --target sm_90

; A pointer that comes from memory may point anywhere.
; CHECK-NOT: has_known_accesses
; CHECK: traits.read_words=1{{$}}
; CHECK-NOT: has_known_accesses
define void @entry(ptr %block) {
  %first = getelementptr i8, ptr %block, i64 128
  %table = load ptr, ptr %first
  %row = load ptr, ptr %table
  store i32 1, ptr %row
  ret void
}
