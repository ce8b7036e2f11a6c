#include <iostream>
#include <mrjoin/join.hpp>
#include <string>

struct Employee {
  std::string name;
  int dept_no;
};
struct Dept {
  int dept_no;
  std::string dept_name;
};

int main() {
  auto employees = mrjoin::read_as<Employee>("examples/data/employee.csv");
  auto depts = mrjoin::read_as<Dept>("examples/data/dept.csv");
  auto staff = inner_join(keyed(employees, &Employee::dept_no), keyed(depts, &Dept::dept_no));
  for (const auto& row : staff.rows()) {
    std::cout << row.left.name << " is in " << row.right.dept_name << '\n';
  }
}
