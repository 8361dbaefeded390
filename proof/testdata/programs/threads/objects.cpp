static int destroyed;

struct Counter {
  long total;
  Counter() : total(3) {}
  ~Counter() { __atomic_add_fetch(&destroyed, 1, __ATOMIC_SEQ_CST); }
};

thread_local Counter counter;
template <class T> struct Shared { static thread_local T value; };
template <class T> thread_local T Shared<T>::value = 9;

extern "C" long objects_step(int n) {
  static thread_local Counter inner;
  return (counter.total += n) + inner.total++ + Shared<short>::value++;
}

extern "C" int objects_destroyed() { return destroyed; }
