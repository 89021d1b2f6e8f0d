; RUN: --target sm_90

; Word 0 is only read, word 1 is written, and word 2 is never dereferenced.
; CHECK-DAG: traits.has_known_accesses=1
; CHECK-DAG: traits.read_words=1{{$}}
; CHECK-DAG: traits.written_words=2{{$}}
define void @entry(ptr %block) {
  %own = alloca i32
  %first = getelementptr i8, ptr %block, i64 128
  %in = load ptr, ptr %first
  %second = getelementptr i8, ptr %block, i64 136
  %out = load ptr, ptr %second
  %third = getelementptr i8, ptr %block, i64 144
  %unused = load ptr, ptr %third
  call void @llvm.memcpy.p0.p0.i64(ptr %own, ptr %in, i64 4, i1 false)
  %element = getelementptr i8, ptr %out, i64 64
  store ptr %unused, ptr %element
  ret void
}
