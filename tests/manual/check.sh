# shellcheck shell=bash
save 'void reverse' reverse.c
cat >>reverse.c <<'END'
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    ferry_launch(q, ferry_with_groups(ferry_range(64), 64), reverse, ferry_alloc_pinned(q, 256));
    return ferry_wait(q);
}
END
session 'ferry run reverse.c'

save 'race:^mark_changed' suppressions
sed 's/reverse/mark_changed/' reverse.c >suppressed.c
# The race is suppressed, and the read of unwritten memory is not.
FERRY_DEVICE=check FERRY_CHECK_SUPPRESSIONS=suppressions slow fails '1 suppressed' ferry run suppressed.c
