#include <cmath>

#include "engine/experiment/variants.hpp"
#include "tests/gpu/gpu_test.hpp"

namespace spillway::test {
namespace {

/// Holds every variant of a sample, launched as its experiment file says but on less data, to the same work done on the
/// CPU.
class LaunchedSamples : public GpuTest {
protected:
    void for_each_variant(const std::string& name,
                          const std::function<void(const std::string&, const Snapshot&)>& check) {
        Job job = job_of_file(sample_path(name));
        for (const auto& [key, value] : {std::pair{"values.n", "3 << 18"},
                                         {"values.runs", "1024"},
                                         {"values.keys", "1 << 18"},
                                         {"values.matrices", "256"}})
            if (job.experiment.settings.contains(key)) job.experiment.settings[key] = {{value}};
        ASSERT_GE(job.experiment.variants.size(), 3U);
        for (const std::string& variant : job.experiment.variants) {
            SCOPED_TRACE(variant);
            check(variant, launch(must(with_configuration(job, {.variant = variant}))));
        }
    }

    static void expect_close(const std::vector<float>& got, const std::vector<double>& wanted, double relative,
                             double absolute) {
        for (std::size_t i = 0; i < wanted.size(); ++i)
            ASSERT_NEAR(got.at(i), wanted[i], absolute + (relative * std::abs(wanted[i]))) << "at " << i;
    }

    /// Runs come in groups, in which the first `distance` are merged with the second.
    static void expect_merged(const Snapshot& snapshot, std::size_t distance) {
        constexpr std::size_t run = 256;
        const auto in = inputs<unsigned>(snapshot, "d_block");
        const auto out = numbers<unsigned>(snapshot, "d_block");
        std::array<unsigned, 2 * run> merged{};
        for (std::size_t first = 0; first < in.size() / run; ++first) {
            if (first / distance % 2 == 1) continue;
            const std::size_t a = first * run;
            const std::size_t b = (first + distance) * run;
            std::merge(&in[a], &in[a] + run, &in[b], &in[b] + run, merged.begin());
            ASSERT_TRUE(std::equal(&out[a], &out[a] + run, merged.data()) &&
                        std::equal(&out[b], &out[b] + run, merged.data() + run))
                << "run " << first;
        }
        EXPECT_NE(in, out);
    }
};

TEST_F(LaunchedSamples, InliningSharpens) {
    for_each_variant("inlining", [](const std::string& variant, const Snapshot& snapshot) {
        constexpr std::size_t tile = 256;
        const auto in = inputs<float>(snapshot, "in");
        const auto out = numbers<float>(snapshot, "out");
        for (std::size_t start = 0; start < in.size(); start += 31 * tile) {
            std::vector<double> wanted(&in[start], &in[start] + tile);
            for (int round = 0; round < 8 && variant != "neither" && variant != "second"; ++round) {
                const std::vector<double> from = wanted;
                for (std::size_t i = 0; i < tile; ++i)
                    wanted[i] = (from[(i + tile - 1) % tile] + (2 * from[i]) + from[(i + 1) % tile]) / 4;
            }
            for (std::size_t i = 0; i < tile && variant != "neither" && variant != "first"; ++i) {
                const double boosted = (1.5 * in[start + i]) - (0.5 * wanted[i]);
                wanted[i] = boosted * boosted * (3 - (2 * boosted));
            }
            expect_close({&out[start], &out[start] + tile}, wanted, 0, 2e-6);
        }
    });
}

TEST_F(LaunchedSamples, OneRegisterMerges) {
    for_each_variant("one-register", [](const std::string&, const Snapshot& snapshot) { expect_merged(snapshot, 4); });
}

TEST_F(LaunchedSamples, DynamicSharedMerges) {
    for_each_variant("dynamic-shared",
                     [](const std::string&, const Snapshot& snapshot) { expect_merged(snapshot, 1); });
}

TEST_F(LaunchedSamples, RowInRegistersRaisesToThe256thPower) {
    for_each_variant("row-in-registers", [](const std::string&, const Snapshot& snapshot) {
        constexpr std::size_t n = 32;
        const auto in = inputs<float>(snapshot, "AA");
        const auto out = numbers<float>(snapshot, "AA");
        EXPECT_TRUE(!out.empty() && std::ranges::all_of(out, [](float value) { return std::isnormal(value); }));
        for (std::size_t start = 0; start < in.size(); start += 17 * n * n) {
            std::vector<double> power(&in[start], &in[start] + (n * n));
            for (int squaring = 0; squaring < 8; ++squaring) {
                const std::vector<double> from = std::exchange(power, std::vector<double>(n * n));
                for (std::size_t i = 0; i < n * n * n; ++i)
                    power[i / n] += from[(i / n / n * n) + (i % n)] * from[(i % n * n) + (i / n % n)];
            }
            expect_close({&out[start], &out[start] + (n * n)}, power, 1e-4, 0);
        }
    });
}

TEST_F(LaunchedSamples, FieldUpdateUpdates) {
    for_each_variant("field-update", [](const std::string&, const Snapshot& snapshot) {
        std::map<std::string, std::vector<float>> in;
        std::map<std::string, std::vector<float>> out;
        for (const BufferContents& contents : snapshot.buffers)
            in[contents.buffer.name] = inputs<float>(snapshot, contents.buffer.name);
        for (const char* name : {"ex", "ey", "ez"}) out[name] = numbers<float>(snapshot, name);
        for (std::size_t i = 0; i < in.at("ex").size(); i += 211) {
            const auto table = [&](const std::string& name) -> double { return in.at(name).at(i >> 18U); };
            const std::array<double, 3> e{in.at("ex")[i], in.at("ey")[i], in.at("ez")[i]};
            const std::array<double, 3> h{in.at("hx")[i], in.at("hy")[i], in.at("hz")[i]};
            const double push = (e[0] * h[0]) + (e[1] * h[1]) + (e[2] * h[2]);
            const std::string kind = push > 0 ? "drive" : "damp";
            const double step = 0.1 * table(kind) * push / (table(kind + "_limit") + std::abs(push)) /
                                std::sqrt(1 + (h[0] * h[0]) + (h[1] * h[1]) + (h[2] * h[2]));
            for (std::size_t axis = 0; axis < 3; ++axis) {
                const std::string name(1, "xyz"[axis]);
                ASSERT_NEAR(out.at("e" + name)[i],
                            (table("keep_" + name) * e[axis]) +
                                (table("gain_" + name) * step * (h[(axis + 1) % 3] - h[(axis + 2) % 3])),
                            1e-6)
                    << name << i;
            }
        }
    });
}

}  // namespace
}  // namespace spillway::test
