#include "engine/report/kernel_listings.hpp"

#include "engine/report/register_report.hpp"
#include "engine/report/scheduling.hpp"

namespace spillway {

std::string KernelListings::code_text() const {
    if (sass) return with_control ? scheduled_text(*sass) : to_text(*sass);
    return ptx ? to_text(*ptx) : "";
}

void add_listings(Json& kernel, const KernelListings& listings) {
    if (listings.ptx || listings.sass) kernel[listings.sass ? "sass" : "ptx"] = listings.code_text();
    if (listings.pressure) add_register_report(kernel, *listings.pressure);
    if (listings.pressure) kernel["variables"] = listings.variables ? variables_json(*listings.variables) : Json();
    if (listings.sass && listings.with_control) add_scheduling(kernel, *listings.sass);
}

}  // namespace spillway
