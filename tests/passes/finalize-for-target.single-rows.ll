; RUN: --target sm_90

; CHECK-LABEL: @entry(
; CHECK-NOT: alloca
; CHECK: ret void
define void @entry(ptr %block) {
  %array = alloca [1 x [4 x float]]
  %index = load i64, ptr %block
  %row = getelementptr [4 x float], ptr %array, i64 %index
  %cell = getelementptr i8, ptr %row, i64 4
  store float 1.0, ptr %cell
  %second = getelementptr i8, ptr %array, i64 4
  %value = load float, ptr %second
  store float %value, ptr %block
  ret void
}

; CHECK-LABEL: @backward(
; CHECK: getelementptr [4 x float], ptr %array, i64 %index
define float @backward(i64 %index) {
  %array = alloca [1 x [4 x float]]
  %end = getelementptr [4 x float], ptr %array, i64 %index
  %last = getelementptr i8, ptr %end, i64 -4
  %value = load float, ptr %last
  ret float %value
}

; CHECK-LABEL: @two_rows(
; CHECK: getelementptr [4 x float], ptr %array, i64 %index
define float @two_rows(i64 %index) {
  %array = alloca [2 x [4 x float]]
  %row = getelementptr [4 x float], ptr %array, i64 %index
  %value = load float, ptr %row
  ret float %value
}
