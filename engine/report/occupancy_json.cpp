#include "engine/report/occupancy_json.hpp"

#include "engine/device/occupancy_steps.hpp"
#include "engine/results/json.hpp"
#include "engine/results/resource_columns.hpp"

namespace spillway {

Json occupancy_json(int capability, const BlockDemand& demand, const Occupancy& occupancy) {
    const auto entry = [](const Step& step) {
        Json object{{"registers", step.demand.registers},
                    {"block", step.demand.threads},
                    {"shared_bytes", step.demand.shared_bytes}};
        add_occupancy(object, step.occupancy);
        return object;
    };
    Json root{{"format", json_format}, {"arch", Arch{capability}.name()}};
    root.update(entry({demand, occupancy}));
    root["advice"] = advice_on(capability, demand);
    root["next_steps"] = Json::array();
    for (const Step& step : next_steps(capability, demand)) root["next_steps"].push_back(entry(step));
    const OccupancyCurves curves = occupancy_curves(capability, demand);
    const auto add_curve = [&](const char* name, const std::vector<Step>& steps, int BlockDemand::* part) {
        for (const Step& step : steps) root["curves"][name].push_back({step.demand.*part, step.occupancy.fraction});
    };
    add_curve("registers", curves.registers, &BlockDemand::registers);
    add_curve("block", curves.threads, &BlockDemand::threads);
    add_curve("shared_bytes", curves.shared, &BlockDemand::shared_bytes);
    return root;
}

}  // namespace spillway
