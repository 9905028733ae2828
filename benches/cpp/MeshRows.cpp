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

/// Both sides go through the same 64 meshes' worth of memory.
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
    return {Timed(Ours), Timed([=](uint64_t Index) {
                std::memcpy(&(*Meshes)[Index % 64], &(*Meshes)[(Index + 32) % 64], sizeof(FMesh));
                Keep(Meshes->data());
            })};
}

constexpr double kErrorMetres = 0.1;

/// Sixteen squares of some ground, for both simplifiers. Each call returns its number of triangles.
class FSquares {
public:
    FSquares(const FGround& Ground, uint8_t InLevel) : Mesher(Ground.MakeWorld()->Query()), Level(InLevel) {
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
    }

    size_t Ours(uint64_t Index) {
        FSimplifiedBuffers Out{{Positions.data()}, Indices.data(), nullptr, Positions.size() / 3, Indices.size() / 3};
        Require(Mesher.Simplify({int32_t(Index % 4), int32_t(Index / 4 % 4)}, {kErrorMetres, Level}, Out), "Simplify");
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
    FGroundMesher Mesher;
    uint8_t Level;
    std::vector<float> Posts[16], Positions;
    std::vector<uint32_t> Grid, Indices;
};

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
    for (const uint8_t Level : {uint8_t{0}, uint8_t{3}}) {
        const std::string Name = "Mesh simplified, " + std::to_string(32 << Level) + " cells a side";
        AddRow(Name, "meshoptimizer", 20, [Level] {
            const auto Squares = std::make_shared<FSquares>(FractalGround(), Level);
            return FSides{Timed([=](uint64_t Index) { Squares->Ours(Index); }),
                          Timed([=](uint64_t Index) { Squares->Theirs(Index); })};
        });
        AddFigure(Name + ", its size", "meshoptimizer", 1 / 1.3, "triangles", [Level] {
            FSquares Squares(FractalGround(), Level);
            double Ours = 0, Theirs = 0;
            for (uint64_t Index = 0; Index < 16; ++Index) {
                Ours += double(Squares.Ours(Index)) / 16, Theirs += double(Squares.Theirs(Index)) / 16;
            }
            return FSides{Figure(Ours), Figure(Theirs)};
        });
    }
    AddRow("Mesh view, 65 km, flying at 30 m/s", "the budget", 1, [] { return Updates(0.5); });
    AddRow("Mesh view, 65 km, still", "the budget", 1, [] { return Updates(0); });
});

} // namespace
