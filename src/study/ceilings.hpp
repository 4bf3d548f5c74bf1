// Measures what a device can do at best, with a recipe of our own.
#pragma once

#include "study/row.hpp"
#include "tune/workshop.hpp"

namespace burnish::study {

// For those rows whose recipe gives its work. One that cannot be measured is left empty.
void measure_ceilings(Workshop& workshop, std::span<Row> rows);

}  // namespace burnish::study
