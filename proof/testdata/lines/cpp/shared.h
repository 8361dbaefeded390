extern "C" int probe(int);

namespace geometry {
template <class T> struct Box {
  T side;
  T area() const { return probe(side) * side; }
  // Each file has a copy, and the linker drops one.
  __attribute__((noinline)) T volume() const { return area() * probe(side + 1); }
};
}  // namespace geometry

int other(int);
