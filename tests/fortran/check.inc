#define CHECK(condition) if (.not. (condition)) call fail(__LINE__)

subroutine fail(line)
  integer :: line
  print '(a,i0,a)', 'the check on line ', line, ' failed'
  error stop 1
end subroutine
