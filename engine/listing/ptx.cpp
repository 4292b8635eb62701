#include "engine/listing/ptx.hpp"

#include <map>

#include "engine/base/text.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/ptx/module.hpp"

namespace spillway {
namespace {

/// Follows the `.loc` directives. One that is inlined names only its caller's position, whose own callers an
/// earlier directive gave.
class Locations {
public:
    explicit Locations(const std::map<int, std::string>& files) : files_(files) {}

    void read(std::string_view operands) {
        const auto position = trim(before(operands, ","));
        const auto caller = trim(after(operands, "inlined_at"));
        std::vector<Place> places{place_of(position)};
        if (const auto known = chains_.find(caller); known != chains_.end() && known->second.size() < max_depth)
            places.insert(places.end(), known->second.begin(), known->second.end());
        else if (!caller.empty())
            places.push_back(place_of(caller));
        current = chains_[position] = std::move(places);
    }

    std::vector<Place> current;

private:
    static constexpr std::size_t max_depth = 64;

    [[nodiscard]] Place place_of(std::string_view position) const {
        const auto file = files_.find(leading_integer(position).value_or(0));
        return {file == files_.end() ? "" : file->second, leading_integer(after(position, " ")).value_or(0)};
    }

    const std::map<int, std::string>& files_;
    std::map<std::string_view, std::vector<Place>> chains_;
};

LineKind line_kind_of(std::string_view text) {
    if (text.ends_with(':')) return LineKind::label;
    return text.starts_with('.') || text == "{" || text == "}" || text == ")" ? LineKind::directive
                                                                              : LineKind::instruction;
}

LocalAccess ptx_access_of(std::string_view text) {
    const auto opcode = opcode_of(text);
    if (!opcode.contains(".local")) return LocalAccess::none;
    if (opcode.starts_with("ld.")) return LocalAccess::load;
    return opcode.starts_with("st.") ? LocalAccess::store : LocalAccess::none;
}

Listing list_function(const PtxModule& module, const std::vector<std::string_view>& lines, const std::string& symbol,
                      Origins& origins) {
    if (!module.functions.contains(symbol)) return {};
    std::vector<std::string> symbols = module.callees(symbol);
    symbols.insert(symbols.begin(), symbol);

    Listing listing;
    for (const auto& name : symbols) {
        const PtxFunction& function = module.functions.at(name);
        Locations locations(module.files);
        for (int number = function.first_line; number <= function.last_line; ++number) {
            const auto raw = trim(before(lines[number - 1], "//"));
            if (raw.starts_with(".loc\t") || raw.starts_with(".loc ")) {
                locations.read(raw.substr(5));
            } else if (!raw.empty()) {
                const std::string text = replace_all(replace_all(raw, " \t", " "), "\t", " ");
                if (!listing.empty() && mnemonic_of(listing.back().text) == "call" &&
                    !listing.back().text.ends_with(';')) {
                    listing.back().text += " " + text;  // a call runs over several lines
                    continue;
                }
                ListingLine line{
                    .text = text, .kind = line_kind_of(text), .local = ptx_access_of(text), .ptx_line = number};
                if (line.kind == LineKind::instruction) line.origin = origins.of(locations.current, number);
                listing.push_back(std::move(line));
            }
        }
    }
    return listing;
}

}  // namespace

Listing list_ptx(const Build& build, const std::string& symbol) {
    return std::move(list_ptx(build, std::vector{symbol}).front());
}

std::vector<Listing> list_ptx(const Build& build, const std::vector<std::string>& symbols) {
    const PtxModule module = parse_ptx_module(build.ptx);
    const auto lines = split(build.ptx, '\n');
    Origins origins(build);
    std::vector<Listing> listings;
    listings.reserve(symbols.size());
    for (const std::string& symbol : symbols) listings.push_back(list_function(module, lines, symbol, origins));
    return listings;
}

}  // namespace spillway
