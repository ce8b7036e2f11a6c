#include <iostream>
#include <mrjoin/join.hpp>
#include <vector>

int main() {
  const auto next_part = [](int part, mrjoin::Context<int, mrjoin::Nothing>& out) {
    out.write(part, {});
  };
  const std::vector<int> version{MRJOIN_VERSION_MAJOR, MRJOIN_VERSION_MINOR, MRJOIN_VERSION_PATCH};
  mrjoin::Job(mrjoin::Input(mrjoin::in_memory(version), next_part))
      .run(mrjoin::Output::callback([](const auto& item) { std::cout << item.first << '.'; }));
}
