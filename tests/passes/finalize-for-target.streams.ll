; RUN: --target x86-64-v3 --set known.streamed_bytes=4

; Only the array that is never read, and whose elements are large enough, bypasses the caches.
; CHECK: urem i64 %{{.*}}, 16
; CHECK: store <8 x float> [[SUM:%.*]], ptr [[OUT:%.*]], align 16, !nontemporal
; CHECK: store <8 x float> [[SUM]], ptr [[OUT]], align 4
; CHECK-NOT: nontemporal
; CHECK: store <16 x i8> zeroinitializer, ptr %{{.*}}, align 1{{$}}
; CHECK-NEXT: call void @llvm.x86.sse.sfence()
define void @entry(ptr %header) {
  %first = getelementptr i8, ptr %header, i64 128
  %second = getelementptr i8, ptr %header, i64 136
  %third = getelementptr i8, ptr %header, i64 144
  %out = load ptr, ptr %first
  %both = load ptr, ptr %second
  %flags = load ptr, ptr %third
  %old = load <8 x float>, ptr %both, align 4
  %sum = fadd <8 x float> %old, %old
  store <8 x float> %sum, ptr %out, align 4
  store <8 x float> %sum, ptr %both, align 4
  store <16 x i8> zeroinitializer, ptr %flags, align 1
  ret void
}
