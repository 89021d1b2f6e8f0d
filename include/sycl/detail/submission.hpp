// A call of queue::submit(), and the buffers that end while its command group is being put
// together.
#ifndef FERRY_SYCL_SUBMISSION_HPP
#define FERRY_SYCL_SUBMISSION_HPP

#include <sycl/handler.hpp>

namespace sycl::detail {

class submission {
  public:
    FERRY_APART_ explicit submission(queue_state &queue) : group(queue), outer_(innermost_) {
        innermost_ = this;
    }
    submission(const submission &) = delete;
    submission &operator=(const submission &) = delete;
    FERRY_APART_ ~submission() {
        innermost_ = outer_;
    }

    // The calling thread's, if its command uses the buffer and has yet to be submitted.
    static submission *user_of(const ferry_sycl_buffer *data) {
        submission *found = innermost_;
        while (found && (found->is_submitted_ || !found->group.command_.uses(data, false)))
            found = found->outer_;
        return found;
    }

    // Lets a buffer's destructor wait for the command. It may be the last chance to write back, as
    // the host data may be local to the command group too. Fails if there is no command yet.
    FERRY_APART_ bool submit_early() {
        if (std::uncaught_exceptions() > exceptions_)
            return true;
        if (!group.command_.has_action)
            return false;
        is_submitted_ = true;
        early_ = shared(new outcome);
        early_->requirements = group.command_.requirement_count();
        try {
            early_->submitted = group.submit();
        } catch (...) {
            early_->failure = std::current_exception();
        }
        return true;
    }

    // Until the command has been submitted.
    void keep(const shared<counted> &state) {
        kept_.add(state);
    }

    FERRY_APART_ event finish() {
        is_submitted_ = true;
        if (!early_)
            return group.submit();
        if (early_->failure)
            std::rethrow_exception(early_->failure);
        require(early_->requirements == group.command_.requirement_count() &&
                    !group.command_.have_constants_changed(),
                errc::invalid,
                "the command has run, as one of its buffers was destroyed, before it was given a "
                "dependency or a specialization constant: give these first");
        return early_->submitted;
    }

    FERRY_APART_ event finish_or_record() {
        const auto hook = __atomic_load_n(&graph_hook, __ATOMIC_RELAXED);
        return hook ? hook(*this) : finish();
    }

    // Once the program has a graph, this sees each submission first.
    [[gnu::visibility("default")]] static inline event (*graph_hook)(submission &) = nullptr;

    handler group;

  private:
    struct outcome final : counted {
        event submitted;
        std::exception_ptr failure;
        std::size_t requirements = 0;
    };

    [[gnu::visibility("default")]] static inline thread_local submission *innermost_ = nullptr;

    submission *outer_;
    int exceptions_ = std::uncaught_exceptions();
    bool is_submitted_ = false;
    shared<outcome> early_;
    list<shared<counted>> kept_;
};

} // namespace sycl::detail

#endif
