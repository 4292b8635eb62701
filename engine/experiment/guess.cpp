#include "engine/experiment/guess.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/experiment/access.hpp"
#include "engine/experiment/indexing.hpp"
#include "engine/experiment/naming.hpp"
#include "engine/experiment/own_launch.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::string body_of(const Subject& subject) {
    const std::string name = without_template_arguments(subject.kernel.name);
    for (const KernelText& text : subject.outline.kernels)
        if (text.name == name || text.name.ends_with("::" + name)) return text.body;
    return {};
}

/// Lets expressions use the numbers that a template was instantiated with.
void define_template_arguments(const Outline& outline, const std::string& name, Scope& scope) {
    const auto text = std::ranges::find(outline.kernels, without_template_arguments(name), &KernelText::name);
    if (text == outline.kernels.end() || !name.ends_with('>')) return;
    const auto parameters = split_list(text->template_parameters);
    const auto arguments = split_list(after(std::string_view(name).substr(0, name.size() - 1), "<"));
    for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
        const auto declarator = trim(before(parameters[i], "="));
        scope.define(std::string(declarator.substr(declarator.rfind(' ') + 1)), arguments[i]);
    }
}

class Guesser {
public:
    Guesser(Settings& settings, const Subject& subject, Scope scope)
        : settings_(settings),
          subject_(subject),
          entry_(subject.kernel.entry),
          scope_(std::move(scope)),
          code_(body_of(subject), scope_) {
        drop_library_axes("threadIdx", entry_.thread_axes);
        drop_library_axes("blockIdx", entry_.block_axes);
    }

    bool run(const std::optional<Dim3>& block, int halvings) {
        own_ = own_launch_of(subject_, constants_of(subject_));
        const bool has_own_block = !block && !settings_.contains("launch.block");
        if (block)
            block_ = {static_cast<int>(block->x), static_cast<int>(block->y), static_cast<int>(block->z)};
        else
            guess_block();
        if (subject_.interface != nullptr) {
            collect_leaves();
            take_own_launch(has_own_block);
            guess_sizes(halvings);
            for (const Member& leaf : leaves_) guess_value(leaf);
            guess_grid();
        }
        const bool knows_shared = !own_.shared_bytes.empty() && (has_own_block || own_.shared_bytes.contains("block_"));
        if (const auto recorded = entry_.launch_shared_bytes)
            settings_.try_emplace("launch.shared", Setting{.items = {std::to_string(*recorded)}});
        if (entry_.dynamic_shared) set("launch.shared", {knows_shared ? own_.shared_bytes : likely_shared_bytes()});
        return guessed_sizes_;
    }

private:
    /// The file's grid holds for another block only if it is written in terms of that.
    void take_own_launch(bool has_own_block) {
        for (const auto& [name, value] : own_.arguments) set_number("args." + name, value);
        if (!own_.grid.empty() && !entry_.grid_sync && (has_own_block || join(own_.grid, "").contains("block_")))
            set("launch.grid", own_.grid);
    }

    /// Library code such as cooperative groups reads all three axes, however many the launch has.
    void drop_library_axes(std::string_view index, std::array<bool, 3>& used) const {
        if (!used[0] || !used[1] || !used[2]) return;
        used[1] = code_.mentions(fmt("{}_y", index));
        used[2] = code_.mentions(fmt("{}_z", index));
    }

    /// A slot for each thread, in each array that the kernel is seen to carve out.
    [[nodiscard]] std::string likely_shared_bytes() const {
        const std::string text = spell(code_.tokens());
        const auto declarator = trim(before(after(text, "extern __shared__"), "["));
        const std::string name(declarator.substr(declarator.rfind(' ') + 1));
        const bool is_carved = text.contains(name + " + ") || text.contains("&" + name + "[");
        return fmt("block_x * block_y * block_z * {}", (code_.mentions("double") ? 8 : 4) * (is_carved ? 2 : 1));
    }

    [[nodiscard]] bool is_given(const std::string& key) const {
        // A list given for a whole struct covers its members.
        for (auto dot = key.find('.'); dot != std::string::npos; dot = key.find('.', dot + 1))
            if (settings_.contains(key.substr(0, dot))) return true;
        return settings_.contains(key);
    }

    bool set(const std::string& key, std::vector<std::string> items) {
        return !is_given(key) && settings_.try_emplace(key, Setting{.items = std::move(items), .guessed = true}).second;
    }

    /// Sets a number, or refers to the one of its name in [values]. Returns whether `value` was used.
    bool set_number(const std::string& key, const std::string& value) {
        const std::string name(after(key, "."));
        const bool has_value = settings_.contains("values." + name);
        if (!set(key, {has_value ? name : value}) || has_value) return false;
        scope_.define(name, value);
        return true;
    }

    /// A constant of the file whose name says that it is a size of the block.
    [[nodiscard]] std::optional<int> named_constant(Words words, int most) const {
        for (const Constant& constant : subject_.outline.constants) {
            const double value = has_word(constant.name, words) ? scope_.evaluate(constant.name).value_or(0) : 0;
            if (value >= 2 && value <= most && code_.mentions(constant.name)) return static_cast<int>(value);
        }
        return std::nullopt;
    }

    /// The constant that an axis's block index is multiplied by, if it is one.
    [[nodiscard]] std::optional<int> tile(int axis) const {
        const auto a = code_.stride(axis, {32, 32, 32}, 1025);
        const auto b = code_.stride(axis, {64, 64, 64}, 1025);
        return a && b && a->step == b->step && a->step > 1 ? std::optional(static_cast<int>(a->step)) : std::nullopt;
    }

    [[nodiscard]] std::array<int, 3> likely_block() const {
        if (entry_.required_block) return *entry_.required_block;
        if (entry_.thread_axes[2]) return {8, 8, entry_.max_threads.value_or(512) >= 512 ? 8 : 4};
        // The threads of a warp do a matrix operation together, so if x tells no warps apart, it spans one.
        if (code_.mentions("mma_sync") && !code_.mentions("threadIdx_x")) return {32, entry_.thread_axes[1] ? 4 : 1, 1};
        if (entry_.thread_axes[1]) {
            const int side = named_constant({"tile", "block", "blocksize"}, 32).value_or(16);
            const auto within = [&](int axis) { return tile(axis).value_or(33) <= 32 ? *tile(axis) : side; };
            const int x = code_.mentions("warpSize") && !tile(0) ? 128 : within(0);
            const int y = named_constant({"rows"}, 32).value_or(x == 128 ? 4 : within(1));
            return {x, std::clamp(y, 1, std::max(1, entry_.max_threads.value_or(1024) / x)), 1};
        }
        if (entry_.max_threads) return {*entry_.max_threads, 1, 1};
        const auto named = named_constant({"threads", "nthreads", "blocksize", "block", "tpb"}, 1024);
        if (named >= 32) return {*named, 1, 1};
        return {!entry_.block_axes[1] && tile(0) >= 32 ? *tile(0) : 256, 1, 1};
    }

    void guess_block() {
        if (!own_.block.empty()) set("launch.block", own_.block);
        block_ = likely_block();
        // A kernel with many registers fits only in a smaller block.
        const auto fits = [&] {
            const BlockDemand demand{block_[0] * block_[1] * block_[2], subject_.kernel.resources.registers};
            return occupancy_of(subject_.build.options.arch.capability, demand).value_or(Occupancy{1}).blocks_per_sm >
                   0;
        };
        while (!entry_.required_block && !fits()) *std::ranges::max_element(block_.rbegin(), block_.rend()) /= 2;
        set("launch.block", trimmed({std::to_string(block_[0]), std::to_string(block_[1]), std::to_string(block_[2])}));
        const auto& given = settings_.at("launch.block").items;
        for (std::size_t axis = 0; axis < 3; ++axis)
            block_[axis] = axis < given.size()
                               ? static_cast<int>(std::clamp(scope_.evaluate(given[axis]).value_or(1), 1.0, 1024.0))
                               : 1;
    }

    static std::vector<std::string> trimmed(std::vector<std::string> sizes) {
        while (sizes.size() > 1 && sizes.back() == "1") sizes.pop_back();
        return sizes;
    }

    /// Leaves are named by their keys: "args.n", "variables.width".
    void collect_leaves() {
        const auto add = [&](std::string_view table, Member whole) {
            whole.name = fmt("{}.{}", table, whole.name);
            for (const Member& leaf : leaves_of(whole)) leaves_.push_back(leaf);
        };
        if (const Signature* signature = subject_.signature())
            for (const Member& parameter : signature->parameters)
                if (!names_its_kind(settings_, parameter)) add("args", parameter);
        for (const Variable& variable : subject_.interface->variables)
            if (variable.is_constant && !variable.has_initializer && runs_of(variable.type))
                add("variables", {.name = variable.name, .type = variable.type});
    }

    [[nodiscard]] bool is_size(const Member& leaf) const {
        const auto name = after(leaf.name, ".");
        const bool is_integer =
            leaf.type.kind == Type::Kind::scalar && !is_floating(leaf.type.scalar) && leaf.type.bytes >= 2;
        if (!is_integer || small_value(name) || is_multiplier(name) || is_row_stride(name)) return false;
        return sounds_like_a_size(name) || code_.is_bound(replace_all(name, ".", "_"));
    }

    void guess_sizes(int halvings) {
        std::vector<const Member*> leaves;
        for (const Member& leaf : leaves_) {
            if (!is_size(leaf)) continue;
            leaves.push_back(&leaf);
            sizes_.push_back(replace_all(after(leaf.name, "."), ".", "_"));
        }
        const auto any_size = [&](auto test) {
            return std::ranges::any_of(sizes_, [&](const std::string& size) { return (code_.*test)(size); });
        };
        const bool loops = any_size(&Indexing::loops_over);
        const bool is_deep = (entry_.block_axes[2] && std::ranges::none_of(leaves_, is_multiplier, &Member::name)) ||
                             (sizes_.size() >= 3 &&
                              std::ranges::any_of(sizes_, [](const auto& size) { return belongs_to_axis(size, 2); }));
        const bool is_flat =
            sizes_.size() < 2 && !entry_.block_axes[1] && !loops && !any_size(&Indexing::is_multiplied);
        dimensions_ = is_deep || sizes_.size() > 3 ? 3 : is_flat ? 1 : 2;
        // About 2^24 elements, however many sizes multiply to that.
        const std::size_t factors = dimensions_ == 3 ? std::max<std::size_t>(sizes_.size(), 3) : dimensions_;
        const int usual_side = dimensions_ == 2 && loops ? 2048 : 1 << (24 / factors);
        side_ = std::max(usual_side >> halvings, 2);

        for (const Member* leaf : leaves)
            side_ = static_cast<int>(std::min<long double>(side_, (highest(leaf->type.scalar) + 1) / 2));
        for (std::size_t i = 0; i < leaves.size(); ++i) {
            const bool is_member = sizes_[i] != after(leaves[i]->name, ".");
            if (!is_member) {
                guessed_sizes_ |= set_number(leaves[i]->name, std::to_string(side_));
                continue;
            }
            // An expression cannot name a struct's member, so the member's value goes through [values].
            const auto given = settings_.find(leaves[i]->name);
            add_value(sizes_[i], given == settings_.end() ? std::to_string(side_) : join(given->second.items, ""));
            set(leaves[i]->name, {sizes_[i]});
        }
        const bool needs_size =
            !settings_.contains("launch.grid") || std::ranges::any_of(leaves_, [&](const Member& leaf) {
                return leaf.type.kind == Type::Kind::pointer && lacks_count(leaf.name);
            });
        if (sizes_.empty() && needs_size) add_value("size", std::to_string(side_));
        if (sizes_.empty()) sizes_.emplace_back("size");
    }

    void add_value(const std::string& name, const std::string& value) {
        if (!set("values." + name, {value})) return;
        scope_.define(name, value);
        guessed_sizes_ = true;
    }

    [[nodiscard]] bool lacks_count(const std::string& key) const {
        return !is_given(key + ".count") && !is_given(key + ".file");
    }

    /// Enough for any array that the sizes could describe.
    [[nodiscard]] std::string element_count() const {
        std::vector<std::string> factors = sizes_;
        if (dimensions_ == 2 && sizes_.size() == 3)
            factors = {fmt("max({0} * {1}, {0} * {2}, {1} * {2})", sizes_[0], sizes_[1], sizes_[2])};
        else if (factors.size() < dimensions_)
            factors.resize(dimensions_, sizes_.back());
        for (const Member& leaf : leaves_)
            if (const auto name = after(leaf.name, ".");
                leaf.type.kind == Type::Kind::scalar && is_identifier(name) && is_multiplier(name))
                factors.emplace_back(name);
        return join(factors, " * ");
    }

    void guess_buffer(const Member& leaf) {
        const std::string& key = leaf.name;
        const auto name = after(key, ".");
        const Type& element = leaf.type.element();
        if (element.kind == Type::Kind::tensor_map || element.kind == Type::Kind::pointer) return;
        const bool is_integer = element.kind == Type::Kind::scalar && !is_floating(element.scalar);
        const bool is_offsets = is_integer && has_word(name, {"rowptr", "row_ptr", "offsets", "indptr"});
        if (leaf.type.kind == Type::Kind::pointer && lacks_count(key))
            set(key + ".count", {element_count() + (is_offsets ? " + 1" : "")});
        if (element.name == "void" && element.bytes > 1)  // PTX shows only the size of what it loads
            set(key + ".type", {element.bytes == 2 ? "half" : element.bytes == 4 ? "float" : "double"});
        if (is_given(key + ".file") || is_given(key + ".value")) return;
        const bool is_output = !element.is_const && key.starts_with("args.") && sounds_like_an_output(name);
        set(key + ".fill", {is_output ? "zeros" : is_offsets ? "iota" : "uniform"});
    }

    void guess_value(const Member& leaf) {
        const auto name = after(leaf.name, ".");
        const bool is_variable_array =
            leaf.type.kind == Type::Kind::array && leaf.name == fmt("variables.{}", before(name, "."));
        if (leaf.type.kind == Type::Kind::pointer || is_variable_array) return guess_buffer(leaf);
        if (!runs_of(leaf.type) || is_size(leaf)) return;
        std::string value = std::to_string(small_value(name).value_or(is_multiplier(name) ? 3 : 1));
        if (is_row_stride(name) && dimensions_ > 1)
            value = sizes_.size() == 1 ? sizes_[0] : fmt("min({})", join(sizes_, ", "));
        if (leaf.type.kind != Type::Kind::scalar || is_floating(leaf.type.scalar))
            value = has_word(name, {"eps", "epsilon"})     ? "0.00001"
                    : has_word(name, {"dt", "lr"})         ? "0.01"
                    : has_word(name, {"min", "lo", "low"}) ? "0"
                                                           : "1";
        set_number(leaf.name, value);
    }

    /// The size that an axis runs along when the kernel does not say.
    [[nodiscard]] std::string likely_extent(int axis, bool is_block_a_row) const {
        if (axis == 2)
            for (const Member& leaf : leaves_)
                if (is_multiplier(leaf.name) && is_identifier(after(leaf.name, ".")))
                    return std::string(after(leaf.name, "."));
        const bool is_only_axis = !entry_.block_axes[1] && !entry_.block_axes[2];
        for (const auto& size : sizes_)
            if (is_block_a_row && is_only_axis ? !code_.is_multiplied(size) : belongs_to_axis(size, axis)) return size;
        return sizes_[std::min<std::size_t>(axis, sizes_.size() - 1)];
    }

    [[nodiscard]] std::string blocks_along(int axis) const {
        if (!entry_.block_axes[axis]) return "1";
        const std::string block_name = fmt("block_{}", "xyz"[axis]);
        const double limit = dimensions_ == 1 ? 1 << 16 : std::max(side_, 2 * block_[axis]);
        const auto stride = code_.stride(axis, block_, limit);
        const auto doubled = code_.stride(axis, {2 * block_[0], 2 * block_[1], 2 * block_[2]}, 2 * limit);
        std::string step =
            code_.mentions(fmt("blockDim_{}", "xyz"[axis])) || code_.tokens().size() < 2 ? block_name : "1";
        if (stride && doubled && doubled->step == 2 * stride->step) {
            const double factor = stride->step / block_[axis];
            step = factor == 1  ? block_name
                   : factor > 1 ? fmt("{} * {}", factor, block_name)
                                : fmt("{} / {}", block_name, 1 / factor);
        } else if (stride) {
            step = fmt("{}", stride->step);
        }
        // A bound may use names that only this guess knows, such as a template's.
        const bool is_usable = stride && std::ranges::any_of(tokenize(stride->bound), [&](const Token& token) {
                                   return std::ranges::contains(sizes_, token.text);
                               });
        const std::string extent = is_usable ? stride->bound : likely_extent(axis, step == "1");
        return step == "1" ? extent : fmt("ceil_div({}, {})", extent, step);
    }

    void guess_grid() {
        if (const auto& cluster = entry_.required_cluster)
            set("launch.cluster",
                trimmed({std::to_string((*cluster)[0]), std::to_string((*cluster)[1]), std::to_string((*cluster)[2])}));
        if (entry_.grid_sync) {
            set("launch.cooperative", {"true"});
            set("launch.grid", {subject_.multiprocessors ? "multiprocessors" : "1"});
        }
        const auto in_whole_clusters = [&](int axis) {
            const int size = entry_.required_cluster ? (*entry_.required_cluster)[axis] : 1;
            return size > 1 ? fmt("{1} * ceil_div({0}, {1})", blocks_along(axis), size) : blocks_along(axis);
        };
        if (!settings_.contains("launch.grid"))
            set("launch.grid", trimmed({in_whole_clusters(0), in_whole_clusters(1), in_whole_clusters(2)}));
    }

    Settings& settings_;
    const Subject& subject_;
    EntryPoint entry_;
    Scope scope_;
    Indexing code_;
    OwnLaunch own_;
    std::vector<Member> leaves_;
    std::vector<std::string> sizes_;  // the names that expressions know them by
    std::size_t dimensions_ = 1;
    int side_ = 0;
    std::array<int, 3> block_{};
    bool guessed_sizes_ = false;
};

}  // namespace

bool add_guesses(Settings& settings, const Subject& subject, Scope scope, const std::optional<Dim3>& block,
                 int halvings) {
    return Guesser(settings, subject, std::move(scope)).run(block, halvings);
}

Scope constants_in(const Outline& outline, const std::string& kernel) {
    Scope scope;
    for (const Constant& constant : outline.constants)
        if (!constant.expression.contains('^')) scope.define(constant.name, constant.expression);
    define_template_arguments(outline, kernel, scope);
    return scope;
}

Scope constants_of(const Subject& subject) {
    Scope scope = constants_in(subject.outline, subject.kernel.name);
    for (const Define& define : subject.build.options.defines) scope.define(define.name, define.value);
    return scope;
}

bool grid_follows_block(const Subject& subject, int axis) {
    const Scope scope = constants_of(subject);
    const Indexing code(body_of(subject), scope);
    const auto narrow = code.stride(axis, {32, 32, 32}, 1e9);
    const auto wide = code.stride(axis, {64, 64, 64}, 1e9);
    if (narrow && wide) return wide->step == 2 * narrow->step;
    return subject.kernel.entry.block_axes.at(axis) && !code.mentions(fmt("blockIdx_{}", "xyz"[axis]));
}

}  // namespace spillway
