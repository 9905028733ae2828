// Patches, simplified meshes and views.
// link: -lmeshoptimizer
#include "Packs.h"

#include <meshoptimizer.h>

#include <cmath>
#include <cstring>

namespace {

struct FVertex {
    float Position[3], Normal[3], Morph[2];
    uint8_t Paint[4], Class[4];
};

struct FMesh {
    FVertex Vertices[kPatchVertices];
    uint16_t Indices[kPatchMaxIndices];
};

template <typename T> FSide Copies(const std::shared_ptr<std::vector<T>>& All) {
    return Timed([=](uint64_t Index) {
        std::memcpy(&(*All)[Index % 64], &(*All)[(Index + 32) % 64], sizeof(T));
        Keep(All->data());
    });
}

/// Heights, normals, paint and classes as four textures, with no indices.
FSides Textures() {
    struct FTextures {
        uint32_t Heights[kPatchVertices], Normals[kPatchVertices], Paint[kPatchVertices];
        uint8_t Classes[kPatchVertices];
    };
    const auto All = std::make_shared<std::vector<FTextures>>(64);
    const auto Ours = [=, Mesher = FGroundMesher(FractalGround().MakeWorld()->Query())](uint64_t Index) {
        FTextures& Out = (*All)[Index % 64];
        Require(Mesher.Vertices({{int32_t(Index % 7), int32_t(Index / 7 % 7)}}, {.Heights = {Out.Heights},
                                                                                 .NormalsRgba = {Out.Normals},
                                                                                 .Paint = {Out.Paint},
                                                                                 .Classes = {Out.Classes}}),
                "Vertices");
    };
    return {Timed(Ours), Copies(All)};
}

/// Positions, normals, morphs, paint and classes, interleaved, and indices.
FSides Patches(uint8_t Level) {
    const auto World = FractalGround().MakeWorld();
    const auto Meshes = std::make_shared<std::vector<FMesh>>(64);
    const auto Ours = [=, Mesher = FGroundMesher(World->Query())](uint64_t Index) {
        FMesh& Mesh = (*Meshes)[Index % 64];
        const auto At = [](void* First) { return FVertexAttribute{First, sizeof(FVertex)}; };
        FVertex& First = Mesh.Vertices[0];
        const FGroundPatch Patch{{int32_t(Index % 7), int32_t(Index / 7 % 7)}, Level, {uint8_t(Index % 2), 0, 0, 0}};
        Require(Mesher.Vertices(Patch, {.Positions = At(First.Position),
                                        .Normals = At(First.Normal),
                                        .Morphs = At(First.Morph),
                                        .Paint = At(First.Paint),
                                        .Classes = At(First.Class)}),
                "Vertices");
        size_t Count = 0;
        Require(Mesher.Indices(Patch, Mesh.Indices, Count), "Indices");
    };
    return {Timed(Ours), Copies(Meshes)};
}

constexpr double kErrorMetres = 0.1;

/// Sixteen squares of some ground, for both simplifiers. Each call returns its number of triangles.
class FSquares {
public:
    /// meshoptimizer's error is an average. With `bAsMeasured`, we are allowed the most that its mesh really strays.
    FSquares(const FGround& Ground, uint8_t InLevel, bool bAsMeasured)
        : Mesher(Ground.MakeWorld()->Query()), Level(InLevel) {
        const uint32_t Cells = 32U << Level, Side = Cells + 1;
        for (uint32_t Square = 0; Square < 16; ++Square) {
            for (uint32_t Post = 0; Post < Side * Side; ++Post) {
                const size_t X = Square % 4 * Cells + Post % Side, Y = Square / 4 * Cells + Post / Side;
                const float Metres = float(Ground.Grid.Spacing_mm) / 1000;
                Posts[Square].insert(Posts[Square].end(), {float(X) * Metres, float(Y) * Metres,
                                                           float(Ground.Heights_mm[Y * Ground.PostsX() + X]) / 1000});
            }
        }
        for (uint32_t Cell = 0; Cell < Cells * Cells; ++Cell) {
            const uint32_t Post = Cell + Cell / Cells;
            Grid.insert(Grid.end(), {Post, Post + 1, Post + Side + 1, Post, Post + Side + 1, Post + Side});
        }
        Indices.resize(Grid.size());
        Positions.resize(Posts[0].size());
        for (uint32_t Square = 0; Square < 16; ++Square) {
            Errors[Square] = bAsMeasured ? StrayOf(Posts[Square], Theirs(Square)) : kErrorMetres;
        }
    }

    size_t Ours(uint64_t Index) {
        FSimplifiedBuffers Out{{Positions.data()}, Indices.data(), nullptr, Positions.size() / 3, Indices.size() / 3};
        Require(Mesher.Simplify({int32_t(Index % 4), int32_t(Index / 4 % 4)}, {Errors[Index % 16], Level}, Out),
                "Simplify");
        return Out.TriangleCount;
    }

    size_t Theirs(uint64_t Index) {
        const std::vector<float>& From = Posts[Index % 16];
        const float Error = float(kErrorMetres) / meshopt_simplifyScale(From.data(), From.size() / 3, 12);
        return meshopt_simplify(Indices.data(), Grid.data(), Grid.size(), From.data(), From.size() / 3, 12, 0, Error,
                                meshopt_SimplifyLockBorder, nullptr) /
               3;
    }

private:
    /// How far the triangles in `Indices` are above or below any post.
    double StrayOf(const std::vector<float>& From, size_t Count) const {
        const int Side = (32 << Level) + 1;
        double Most = 0;
        for (size_t First = 0; First < 3 * Count; First += 3) {
            int X[3], Y[3];
            for (size_t Corner = 0; Corner < 3; ++Corner) {
                X[Corner] = int(Indices[First + Corner]) % Side, Y[Corner] = int(Indices[First + Corner]) / Side;
            }
            const double Area = (X[1] - X[0]) * (Y[2] - Y[0]) - (X[2] - X[0]) * (Y[1] - Y[0]);
            for (int Row = std::ranges::min(Y); Area > 0 && Row <= std::ranges::max(Y); ++Row) {
                for (int Column = std::ranges::min(X); Column <= std::ranges::max(X); ++Column) {
                    double Off = -From[size_t(Row * Side + Column) * 3 + 2], Least = 0;
                    for (size_t Corner = 0; Corner < 3; ++Corner) {
                        const size_t A = (Corner + 1) % 3, B = (Corner + 2) % 3;
                        const double Share = ((X[A] - Column) * (Y[B] - Row) - (X[B] - Column) * (Y[A] - Row)) / Area;
                        Off += Share * From[size_t{Indices[First + Corner]} * 3 + 2], Least = std::min(Least, Share);
                    }
                    Most = Least < 0 ? Most : std::max(Most, std::abs(Off));
                }
            }
        }
        return Most;
    }

    double Errors[16] = {};
    FGroundMesher Mesher;
    uint8_t Level;
    std::vector<float> Posts[16], Positions;
    std::vector<uint32_t> Grid, Indices;
};

void AddSimplifyRows(const std::string& Name, uint8_t Level, bool bAsMeasured) {
    AddRow("Mesh simplified, " + Name, "meshoptimizer", 20, [=] {
        const auto Squares = std::make_shared<FSquares>(FractalGround(), Level, bAsMeasured);
        return FSides{Timed([=](uint64_t Index) { Squares->Ours(Index); }),
                      Timed([=](uint64_t Index) { Squares->Theirs(Index); })};
    });
    AddFigure("Mesh size, " + Name, "meshoptimizer", 1 / 1.3, "triangles", [=] {
        FSquares Squares(FractalGround(), Level, bAsMeasured);
        double Ours = 0, Theirs = 0;
        for (uint64_t Index = 0; Index < 16; ++Index) {
            Ours += double(Squares.Ours(Index)) / 16, Theirs += double(Squares.Theirs(Index)) / 16;
        }
        return FSides{Figure(Ours), Figure(Theirs)};
    });
}

/// A frame's `Update`, and taking its jobs, at 30 m over a streamed map of 65 km. Streaming is not timed.
FSides Updates(double MetresPerFrame) {
    static const FPackFile Pack([](const char* Path) { BakeFractal(Path, 32'767, 2000); });
    const auto World = Pack.Open();
    const auto View = std::make_shared<FGroundView>();
    const auto Ground = std::make_shared<FGroundQuery>();
    const auto Camera = std::make_shared<FGroundCamera>();
    Require(FGroundView::Create({}, *View), "Create");
    const auto Move = [=](uint64_t Frame) {
        const double Turn = double(Frame) * MetresPerFrame / 20'000;
        const FWorldXY At{32'768 + 20'000 * std::cos(Turn), 32'768 + 20'000 * std::sin(Turn)};
        Require(World->Stream(&At, 1), "Stream");
        *Ground = World->Query();
        double Z = 0;
        Require(Ground->HeightAt(At, Z), "HeightAt");
        Camera->Position = {At.X, At.Y, Z + 30};
    };
    const auto Update = [=](uint64_t) {
        Require(View->Update(*Ground, Camera.get()), "Update");
        for (uint32_t Slot = 0; View->NextDropped(Slot);) {
        }
        for (FGroundPatchJob Job; View->Next(Job);) {
        }
    };
    for (Move(0); !View->IsSettled();) {
        Update(0);
    }
    return {MetresPerFrame > 0 ? TimedAfter(Move, Update) : Timed(Update),
            [](uint64_t Frames) { return double(Frames) * 50'000; }};
}

const FRows Rows([] {
    AddRow("Mesh patch, level 0", "memcpy", 0.5, [] { return Patches(0); });
    AddRow("Mesh patch, level 3", "memcpy", 0.5, [] { return Patches(3); });
    AddRow("Mesh patch as textures", "memcpy", 0.5, Textures);
    AddSimplifyRows("32 cells, both told 0.1 m", 0, false);
    AddSimplifyRows("256 cells, both told 0.1 m", 3, false);
    AddSimplifyRows("32 cells, same measured error", 0, true);
    AddSimplifyRows("256 cells, same measured error", 3, true);
    AddRow("Mesh view, 65 km, flying at 30 m/s", "the budget", 1, [] { return Updates(0.5); });
    AddRow("Mesh view, 65 km, still", "the budget", 1, [] { return Updates(0); });
});

} // namespace
