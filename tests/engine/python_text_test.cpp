#include "engine/experiment/python_text.hpp"

#include "engine/experiment/expression.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(Python, ConditionsMeanWhatTheyDoInPython) {
    Scope scope;
    scope.define("a", "7");
    scope.define("b", "2");
    for (const auto& [python, value] : {std::pair{"a / b", 3.5},
                                        {"a // b", 3},
                                        {"a % b == 1 and not b > a", 1},
                                        {"1 < a < 3", 0},
                                        {"32 <= a * 8 <= 64", 1},
                                        {"b ** 3 * 2", 16},
                                        {"not a == 1 or False", 1},
                                        {"a in [1, 7]", 1},
                                        {"a not in (1, 7)", 0},
                                        {"math.ceil(a / b) - max(a, b)", -3}})
        EXPECT_EQ(must(scope.evaluate(must(from_python(python)))), value) << python;
}

TEST(Python, ValuesComeFromListsRangesAndComprehensions) {
    EXPECT_THAT(must(values_from_python("[1, 2] + list(range(32, 97, 32))")), ElementsAre("1", "2", "32", "64", "96"));
    EXPECT_THAT(must(values_from_python("[2**i for i in range(3)]")), ElementsAre("1", "2", "4"));
    EXPECT_THAT(must(values_from_python(R"(["float", True])")), ElementsAre("float", "1"));
    EXPECT_THAT(error_of(values_from_python("range(2000000000)")), HasSubstr("from 1 to 2,000 values"));
}

TEST(Python, WhatIsNotArithmeticIsRefused) {
    for (const char* python : {"__import__('os').system('true')", "lambda a: a", "a.b", "a[0]", "open(a)", ""})
        EXPECT_THAT(error_of(from_python(python)), HasSubstr("does not translate")) << python;
}

}  // namespace
}  // namespace spillway::test
