#include "engine/table/columns.hpp"

namespace spillway {

Cell cell_of(const Json& value) {
    if (value.is_number()) return number_cell(value.get<double>());
    return {value.is_null() ? "" : value.get<std::string>()};
}

}  // namespace spillway
