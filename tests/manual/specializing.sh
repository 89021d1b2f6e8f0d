# shellcheck shell=bash
save 'void blur' blur.cu
commands 'ferry show' '.entry'
loads_when_specialized() {
    ferry show --target sm_90 --known radius=2 --separate blur.cu | grep -c 'ld\.global'
}
slow prints 5 loads_when_specialized
