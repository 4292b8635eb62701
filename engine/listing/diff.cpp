#include "engine/listing/diff.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "engine/listing/alignment.hpp"
#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

/// What stands for a word that the compiler picks freely; the word itself if it means something.
std::string_view placeholder_for(std::string_view word) {
    if (word.starts_with("$L__") || word.starts_with("L_x_")) return "L";
    if (word.contains("_param_")) return word.substr(word.rfind("_param_"));
    if (word.starts_with("_Z") || word.starts_with('$') || word.starts_with("__local_depot")) return "$";
    const auto stem = word.substr(0, word.find_last_not_of("0123456789") + 1);
    if (stem.size() == word.size()) return word;
    if (stem.starts_with('%')) return stem == "%envreg" || stem == "%clock" ? word : stem;
    constexpr std::array<std::string_view, 6> register_files{"R", "UR", "P", "UP", "B", "SB"};
    return std::ranges::contains(register_files, stem) ? stem : word;
}

/// "LDS", or "ld.shared" where PTX has one mnemonic for all the state spaces.
std::string kind_of(std::string_view instruction) {
    const auto opcode = opcode_of(instruction);
    for (const std::string_view space : {".global", ".shared", ".local", ".const", ".param"})
        if (opcode.contains(space)) return fmt("{}{}", mnemonic_of(instruction), space);
    return std::string(mnemonic_of(instruction));
}

/// The rows that do work. SASS ends with a branch to itself and with NOPs, which only fill a cache line.
std::vector<std::size_t> working_rows(const Listing& listing) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < listing.size(); ++row) {
        const std::string& text = listing[row].text;
        const bool is_padding = text == "NOP" || (row > 0 && text.starts_with("BRA `(") &&
                                                  listing[row - 1].text == fmt("{}:", before(after(text, "("), ")")));
        if (listing[row].kind == LineKind::instruction && !is_padding) rows.push_back(row);
    }
    return rows;
}

struct Side {
    std::vector<std::size_t> rows;
    std::vector<int> forms;  // equal for instructions that are the same but for names
    std::vector<int> kinds;
};

class Differ {
public:
    Differ(const Listing& before, const Listing& after) : before_(side_of(before)), after_(side_of(after)) {
        auto matches = common_subsequence(before_.forms, after_.forms);
        find_moved(matches);
        matches.emplace_back(before_.rows.size(), after_.rows.size());
        std::size_t x = 0;
        std::size_t y = 0;
        for (const auto& [next_x, next_y] : matches) {
            add_gap(x, next_x, y, next_y);
            if (next_x == before_.rows.size()) break;
            const std::size_t a = before_.rows[next_x];
            const std::size_t b = after_.rows[next_y];
            rows.push_back({before[a].text == after[b].text ? Difference::same : Difference::renamed, a, b});
            x = next_x + 1;
            y = next_y + 1;
        }
    }

    std::vector<DiffRow> rows;

private:
    int number_of(std::string text) {
        return numbers_.try_emplace(std::move(text), static_cast<int>(numbers_.size())).first->second;
    }

    Side side_of(const Listing& listing) {
        Side side{working_rows(listing)};
        for (const std::size_t row : side.rows) {
            side.forms.push_back(number_of(without_names(listing[row].text)));
            side.kinds.push_back(number_of(kind_of(listing[row].text)));
        }
        return side;
    }

    /// Of each form, as many as are left over on both sides have moved.
    void find_moved(const std::vector<std::pair<std::size_t, std::size_t>>& matches) {
        std::map<int, std::pair<int, int>> left_over;
        for (const int form : before_.forms) ++left_over[form].first;
        for (const int form : after_.forms) ++left_over[form].second;
        for (auto& [form, counts] : left_over) moved_before_[form] = std::min(counts.first, counts.second);
        for (const auto& match : matches) --moved_before_[before_.forms[match.first]];
        moved_after_ = moved_before_;
    }

    /// Between two matches, what has not moved is paired up by its kind.
    void add_gap(std::size_t x, std::size_t end_x, std::size_t y, std::size_t end_y) {
        if (x == end_x && y == end_y) return;
        const auto unmoved_kinds = [](const Side& side, std::size_t from, std::size_t to, std::map<int, int>& moved,
                                      int unpaired) {
            std::vector<int> kinds;
            for (std::size_t i = from; i < to; ++i) {
                int& left = moved[side.forms[i]];
                kinds.push_back(left > 0 ? unpaired : side.kinds[i]);
                left = std::max(left - 1, 0);
            }
            return kinds;
        };
        const auto a = unmoved_kinds(before_, x, end_x, moved_before_, -1);
        const auto b = unmoved_kinds(after_, y, end_y, moved_after_, -2);
        auto pairs = common_subsequence(a, b);
        pairs.emplace_back(a.size(), b.size());
        std::size_t i = 0;
        std::size_t j = 0;
        for (const auto& [next_i, next_j] : pairs) {
            for (; i < next_i; ++i)
                rows.push_back({a[i] < 0 ? Difference::moved : Difference::removed, before_.rows[x + i], {}});
            for (; j < next_j; ++j)
                rows.push_back({b[j] < 0 ? Difference::moved : Difference::added, {}, after_.rows[y + j]});
            if (i < a.size()) rows.push_back({Difference::changed, before_.rows[x + i++], after_.rows[y + j++]});
        }
    }

    std::unordered_map<std::string, int> numbers_;
    Side before_;
    Side after_;
    std::map<int, int> moved_before_;
    std::map<int, int> moved_after_;
};

}  // namespace

std::string without_names(std::string_view instruction) {
    std::string text = replace_all(before(instruction, "(*\""), ".reuse", "");
    const auto mnemonic = mnemonic_of(text);
    if (mnemonic == "LDL" || mnemonic == "STL")  // a slot of the stack frame is a name too
        text = fmt("{}[]{}", before(text, "["), after(text, "]"));
    if (mnemonic == "RET" || mnemonic.starts_with("BRX")) return std::string(opcode_of(text));

    const auto is_word = [](char c) { return is_identifier_char(c) || c == '%' || c == '$'; };
    std::string plain;
    for (std::size_t at = 0; at < text.size();) {
        std::size_t end = at + 1;
        while (is_word(text[at]) && end < text.size() && is_word(text[end])) ++end;
        plain += placeholder_for(std::string_view(text).substr(at, end - at));
        at = end;
    }
    return plain;
}

std::vector<DiffRow> diff_listings(const Listing& before, const Listing& after) {
    return Differ(before, after).rows;
}

std::string describe(const std::vector<DiffRow>& rows) {
    const auto listed = [&](std::initializer_list<Difference> kinds, std::string_view adverb) {
        std::vector<std::string> parts;
        for (const Difference kind : kinds) {
            const auto count =
                std::ranges::count(rows, kind, &DiffRow::difference) / (kind == Difference::moved ? 2 : 1);
            if (count > 0) parts.push_back(fmt("{} {}{}", count, adverb, difference_names[kind]));
        }
        return join(parts, ", ");
    };
    const std::string real = listed({Difference::added, Difference::removed, Difference::changed}, "");
    const std::string slight = listed({Difference::moved, Difference::renamed}, "only ");
    if (slight.empty()) return real.empty() ? "identical" : real;
    return fmt("{}; {}", real.empty() ? "none added, removed or changed" : real, slight);
}

std::vector<bool> near_differences(const std::vector<DiffRow>& rows) {
    constexpr std::size_t context = 2;
    std::vector<bool> shown(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i)
        for (std::size_t near = i - std::min(i, context);
             matters(rows[i].difference) && near <= i + context && near < rows.size(); ++near)
            shown[near] = true;
    return shown;
}

std::string to_text(const std::vector<DiffRow>& rows, const Listing& before, const Listing& after) {
    const std::vector<bool> shown = near_differences(rows);

    std::string text;
    const auto add = [&](char sign, const ListingLine& line) {
        text += fmt("{} {}\n", sign, trim(fmt("{:<64} {}", line.text, origin_comment(line))));
    };
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto& [difference, old_row, new_row] = rows[i];
        if (!shown[i]) continue;
        if (i == 0 || !shown[i - 1]) text += "@@\n";
        if (matters(difference) && old_row) add('-', before[*old_row]);
        if (new_row) add(matters(difference) ? '+' : difference == Difference::moved ? '~' : ' ', after[*new_row]);
    }
    return text;
}

std::vector<MixEntry> instruction_mix(const Listing& before, const Listing& after) {
    std::map<std::string, MixEntry> by_kind;
    for (const auto& [listing, count] : {std::pair{&before, &MixEntry::before}, {&after, &MixEntry::after}})
        for (const std::size_t row : working_rows(*listing)) {
            const std::string kind = kind_of((*listing)[row].text);
            ++(by_kind.try_emplace(kind, MixEntry{kind}).first->second.*count);
        }
    const auto entries = std::views::values(by_kind);
    std::vector<MixEntry> mix(entries.begin(), entries.end());
    std::ranges::stable_sort(mix, std::greater(), [](const MixEntry& entry) {
        return std::pair(std::abs(entry.after - entry.before), entry.after);
    });
    return mix;
}

}  // namespace spillway
