#include "compiler/ir.hpp"
namespace cudalab::ir {
void mergeSharedAccesses(const Function&, Program&) {}
}  // namespace cudalab::ir
