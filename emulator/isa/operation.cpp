#include "isa/lanewise.hpp"

namespace cudalab::isa {

void writeOutputs(Lanes& lanes, const Instruction& instruction, const Row* rows) {
    for (uint32_t row = 0; row < instruction.outputs; ++row) lanes.write(instruction.rows[row], rows[row]);
}

std::optional<Operation> select(const ptx::Statement& statement) {
    for (const auto family :
         {selectInteger, selectBits, selectComparison, selectFloating, selectConversion, selectApproximation,
          selectHalf, selectWarp, selectVideo, selectMatrixProduct, selectMatrixMove, selectTextureStep}) {
        Decoder decoder(statement);
        if (auto operation = decoder.finish(family(decoder))) return operation;
    }
    return std::nullopt;
}

std::optional<std::string> expand(const ptx::Statement& statement) {
    const bool samples = statement.mnemonic == "tex" || statement.mnemonic == "tld4";
    if (!samples && statement.mnemonic != "wmma" && statement.mnemonic != "ldmatrix") return std::nullopt;
    Decoder decoder(statement);
    auto text = samples ? expandTexture(decoder) : expandMatrixAccess(decoder);
    return decoder.finished() ? text : std::nullopt;
}

}  // namespace cudalab::isa
