#include <rapidcheck/gtest.h>

#include "engine/source/completion.hpp"
#include "engine/source/template_arguments.hpp"
#include "tests/support/support.hpp"

namespace spillway::test {
namespace {

TEST(TemplateFields, HaveNamesDefaultsAndTheValuesThatInstancesUse) {
    const auto fields = template_fields("class T, const int BM = (4 > 2 ? 64 : 8), int, class... Rest",
                                        {"ns::k<Tile<8, 8>, 128, 1, a, b>", "ns::k<float, 128, 2>"});
    ASSERT_EQ(fields.size(), 4U);
    EXPECT_EQ(std::tie(fields[1].name, fields[1].default_value, fields[2].name),
              std::tuple("BM", "(4 > 2 ? 64 : 8)", "argument 3"));
    EXPECT_THAT(fields[0].used, ElementsAre("Tile<8, 8>", "float"));
    EXPECT_THAT(fields[1].used, ElementsAre("128"));
    EXPECT_THAT(fields[3].used, ElementsAre("a, b"));
}

RC_GTEST_PROP(TemplateFields, AnyTextGivesOneValueForEachField, ()) {
    const auto text = rc::gen::container<std::string>(rc::gen::elementOf(std::string("<>(), =aT:.")));
    const std::string instance = *text;
    const auto fields = template_fields(*text, {instance});
    RC_ASSERT(field_values(instance, fields.size()).size() == fields.size());
}

TEST(Completion, TheFilesOwnNamesComeFirstAndEachOnce) {
    EXPECT_THAT(completions_for("int blocks = unblocked + blocks; blo", "blo"),
                ElementsAre("blocks", "blockIdx", "blockDim"));
    EXPECT_THAT(completions_for("1234 123", "123"), IsEmpty());
}

}  // namespace
}  // namespace spillway::test
