; RUN: --target sm_90

; A sum of squares and a positive constant is never subnormal. Any other product could cancel it.
; CHECK-LABEL: @entry(
; CHECK: call float @llvm.nvvm.rsqrt.approx.ftz.f(float %softened)
; CHECK: call float @llvm.nvvm.rsqrt.approx.f(float %square)
; CHECK: call float @llvm.nvvm.rsqrt.approx.f(float %mixed)
define void @entry(ptr %block) {
  %x = load float, ptr %block
  %y = load volatile float, ptr %block
  %square = fmul float %x, %x
  %shifted = fadd float %square, 0.25
  %softened = call float @llvm.fma.f32(float %y, float %y, float %shifted)
  %mixed = call float @llvm.fma.f32(float %x, float %y, float %shifted)
  %a = call float @llvm.nvvm.rsqrt.approx.f(float %softened)
  %b = call float @llvm.nvvm.rsqrt.approx.f(float %square)
  %c = call float @llvm.nvvm.rsqrt.approx.f(float %mixed)
  ret void
}
