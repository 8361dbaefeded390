// The standard containers and algorithms.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

#include "gen.h"

#define KERNEL __attribute__((noinline))

KERNEL size_t sorting() {
  std::mt19937 random(1);
  std::vector<std::tuple<int, short, unsigned>> rows(100000);
  for (auto &row : rows)
    row = {random() % 1000, random() % 100, random()};
  std::sort(rows.begin(), rows.end());
  std::stable_sort(rows.begin(), rows.end(), [](auto &a, auto &b) { return std::get<1>(a) < std::get<1>(b); });
  return std::get<2>(rows[777]);
}

KERNEL size_t words(std::string_view text) {
  std::unordered_map<std::string, int> counts;
  std::map<int, std::vector<std::string>> by_count;
  std::string word;
  for (char c : text)
    if (c > ' ') {
      word += c;
    } else {
      counts[word]++;
      word.clear();
    }
  for (auto &[key, count] : counts)
    by_count[count].push_back(key);
  return by_count.size() + by_count.begin()->second.size();
}

KERNEL size_t paths() {
  const int n = 20000;
  std::vector<std::vector<std::pair<int, int>>> edges(n);
  for (int i = 0; i < 8 * n; i++)
    edges[i % n].emplace_back(i * 7919LL % (n - 3), 1 + rng() % 50);
  size_t sum = 0;
  for (int start = 0; start < 6; start++) {
    std::vector<std::optional<int>> best(n);
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> queue;
    for (queue.emplace(0, start); !queue.empty();) {
      auto [cost, at] = queue.top();
      queue.pop();
      if (best[at])
        continue;
      best[at] = cost;
      sum += cost;
      for (auto [to, weight] : edges[at])
        if (!best[to])
          queue.emplace(cost + weight, to);
    }
  }
  return sum;
}

KERNEL size_t arrays() {
  std::vector<int> a(4096), b(4096);
  std::vector<bool> seen(4096);
  std::deque<int> window;
  size_t sum = 0;
  for (int round = 0; round < 1000; round++) {
    std::iota(a.begin(), a.end(), round);
    std::transform(a.begin(), a.end(), b.begin(), b.begin(), [](int x, int y) { return (x ^ y) + 3; });
    std::reverse(b.begin(), b.end());
    sum += std::accumulate(b.begin(), b.end(), 0LL) + std::count(b.begin(), b.end(), round);
    sum += *std::max_element(b.begin(), b.end());
    for (size_t i = 0; i < a.size(); i++) {
      seen[i] = b[i] & 1;
      window.push_back(b[i]);
      if (window.size() > 16)
        window.pop_front();
    }
    sum += window.front() + seen[round];
  }
  return sum;
}

struct Node;
using Tree = std::variant<long, std::unique_ptr<Node>>;
struct Node {
  std::function<long(long, long)> apply;
  Tree left, right;
};

Tree grow(int depth) {
  if (depth == 0)
    return long(rng() % 9);
  auto node = std::make_unique<Node>();
  node->apply = [depth](long a, long b) { return (a * depth + b) % 1009; };
  node->left = grow(depth - 1);
  node->right = grow(depth - 1);
  return node;
}

long evaluate(const Tree &tree) {
  struct Visitor {
    long operator()(long leaf) { return leaf; }
    long operator()(const std::unique_ptr<Node> &n) { return n->apply(evaluate(n->left), evaluate(n->right)); }
  };
  return std::visit(Visitor(), tree);
}

int main() {
  const size_t size = 1 << 22;
  printf("%zu %zu\n", sorting(), words({gen_text(size), size}));
  printf("%zu %zu\n", paths(), arrays());
  long sum = 0;
  for (int round = 0; round < 40; round++) {
    Tree tree = grow(12);
    for (int i = 0; i < 10; i++)
      sum += evaluate(tree);
  }
  printf("%ld\n", sum);
}
