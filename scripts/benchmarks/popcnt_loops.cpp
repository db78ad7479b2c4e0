// The plain C++ peers, on one core. Each prints its result as hnstune does, and its seconds on standard error.
//
//   popcnt_loops weights < rows of 0 and 1, up to 512 long
//   popcnt_loops hamming VECTORS QUERIES      files of raw 512-bit vectors; the ten nearest
#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Bits = std::array<uint64_t, 8>;

void weights() {
  std::vector<Bits> rows;
  for (std::string line; std::cin >> line;) {
    Bits& row = rows.emplace_back();
    for (size_t i = 0; i < line.size(); ++i) row.at(i / 64) |= uint64_t{line[i] == '1'} << i % 64;
  }
  std::array<uint64_t, 513> counts{1};
  Bits word{};
  for (uint64_t step = 1; step >> rows.size() == 0; ++step) {
    int ones = 0;
    for (size_t i = 0; i < word.size(); ++i) ones += std::popcount(word[i] ^= rows[std::countr_zero(step)][i]);
    ++counts[ones];
  }
  for (size_t w = 0; w < counts.size(); ++w) {
    if (counts[w] != 0) std::cout << w << ' ' << counts[w] << '\n';
  }
}

std::vector<Bits> read_vectors(const char* path) {
  std::vector<Bits> vectors;
  std::ifstream file(path, std::ios::binary);
  for (Bits bits; file.read(reinterpret_cast<char*>(&bits), sizeof bits);) vectors.push_back(bits);
  return vectors;
}

void hamming(const std::vector<Bits>& vectors, const std::vector<Bits>& queries) {
  for (size_t q = 0; q < queries.size(); ++q) {
    std::vector<std::pair<int, size_t>> best(10, {513, 0});
    for (size_t v = 0; v < vectors.size(); ++v) {
      int ones = 0;
      for (size_t i = 0; i < 8; ++i) ones += std::popcount(vectors[v][i] ^ queries[q][i]);
      if (ones >= best.back().first) continue;
      best.back() = {ones, v};
      std::sort(best.begin(), best.end());
    }
    for (const auto& [distance, index] : best) std::cout << q << ' ' << index << ' ' << distance << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  const auto start = std::chrono::steady_clock::now();
  argc == 4 ? hamming(read_vectors(argv[2]), read_vectors(argv[3])) : weights();
  std::cerr << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
}
