#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace assay::internal {

// For std::allocate_shared. Each thread keeps the blocks that it frees and uses them again, so a
// loop that drops as many objects as it makes never reaches the heap.
template <typename T>
class RecyclingAllocator {
 public:
  using value_type = T;

  RecyclingAllocator() = default;
  template <typename Other>
  explicit RecyclingAllocator(const RecyclingAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(readability-identifier-naming): the standard library chose these names.
  T* allocate(size_t count) {
    Pile& pile = pile_;
    if (count != 1 || pile.top == nullptr)
      return static_cast<T*>(::operator new(count * sizeof(T)));
    ++pile.room;
    return reinterpret_cast<T*>(std::exchange(pile.top, pile.top->next));
  }

  void deallocate(T* block, size_t count) noexcept {
    Pile& pile = pile_;
    if (!std::exchange(pile.has_sweeper, true)) {
      thread_local const Sweeper kSweeper;
    }
    if (count != 1 || pile.room == 0) return ::operator delete(block);
    --pile.room;
    pile.top = new (block) Link{pile.top};
  }
  // NOLINTEND(readability-identifier-naming)

  bool operator==(const RecyclingAllocator&) const = default;

 private:
  struct Link {
    Link* next;
  };
  static_assert(sizeof(T) >= sizeof(Link));

  // It has no destructor, because objects are still freed after the thread's own have gone.
  struct Pile {
    Link* top = nullptr;
    size_t room = 4096;
    bool has_sweeper = false;
  };

  struct Sweeper {
    ~Sweeper() {
      pile_.room = 0;
      while (pile_.top != nullptr) ::operator delete(std::exchange(pile_.top, pile_.top->next));
    }
  };

  static inline thread_local constinit Pile pile_;
};

}  // namespace assay::internal
