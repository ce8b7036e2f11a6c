// Employees with the names of their departments, sorted by a reducer.
//
//   classic_employees data/employee.txt data/dept.txt OUTPUT_DIRECTORY

#include <mrjoin/cluster/main.hpp>
#include <string>
#include <tuple>

namespace {

struct Employee {
  std::string name;
  std::string gender;
  int age = 0;
};

struct ByDept : mrjoin::Mapper<mrjoin::Row, int, Employee> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row.get<int>("dept_no"), {row.get<std::string>("name"),
                                            row.get<std::string>("gender"), row.get<int>("age")});
  }
};

struct DeptName : mrjoin::Mapper<mrjoin::Row, int, std::string> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row.get<int>("dept_no"), row["dept_name"]);
  }
};

using Member = mrjoin::Joined<int, Employee, std::string>;
using Dept = std::tuple<int, std::string>;

struct ByEmployee : mrjoin::Mapper<Member, Employee, Dept> {
  static void map(const Member& member, Context& context) {
    context.write(member.left, {member.key, member.right});
  }
};

struct WriteAll : mrjoin::Reducer<Employee, Dept, Employee, Dept> {
  static void reduce(const Employee& employee, Values& depts, Context& context) {
    for (const Dept& dept : depts) context.write(employee, dept);
  }
};

}  // namespace

int main(int argc, char** argv) {
  return mrjoin::cluster::main(argc, argv, [](mrjoin::cluster::Launch& launch) {
    using mrjoin::Delimited;
    using mrjoin::Input;
    const auto& args = launch.args();
    if (args.size() != 3) throw mrjoin::UsageError("give EMPLOYEES DEPARTMENTS OUTPUT_DIRECTORY");
    const auto members = inner_join(Input(Delimited(args[0], {.delimiter = " "}), ByDept{}),
                                    Input(Delimited(args[1], {.delimiter = " "}), DeptName{}),
                                    mrjoin::ReduceSideJoin{});
    mrjoin::Job(WriteAll{}, Input(members, ByEmployee{}))
        .run(mrjoin::Output::directory(args[2], {.delimiter = " "}), launch.runner());
  });
}
