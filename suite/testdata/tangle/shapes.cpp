#include "shapes.h"

Shape::Shape(int sides) : sides(sides) {}
Shape::~Shape() { printf("~%d ", sides); }

namespace {
struct Square : Shape {
  explicit Square(int size) : Shape(4), size(size) {}
  int area() const override { if (size > limit) throw Failure{size}; return size * size; }
  int size;
};

// One compiler, or one -O, runs these initialisers at start-up, and another in advance.
struct Table { Table() { for (int i = 0; i < 4; i++) cells[i] += i + 1; } int cells[4]; } table;
const int scale = sizeof(Table) / 8;
const double ratio = 1.5;
}
int limit = int(ratio * 2);

static int offset() { static int value = int(ratio * 4); return value++; }

int measure(int size) {
  auto twice = [&](int x) { static int calls; return x * scale + calls++; };
  Counter<int> counter;
  const Shape &s = Square(size);
  return twice(s.area()) + ticket() + table.cells[size % 4]++ + offset() + int(Counter<long>::next());
}
