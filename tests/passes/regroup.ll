; state: known.regrouped=32,2,1
; RUN: --target sm_90
; FAIL(OPEN): --target sm_90 --set traits.group.size=0,0,0

; CHECK: program_group=256,1,1
; CHECK: traits.group.size=32,2,1
; CHECK: traits.group.limit=64

; OPEN: only groups of a known size
