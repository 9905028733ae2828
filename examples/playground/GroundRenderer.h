// Keeps OpenGL buffers in step with an FGroundView, and draws them. Start here to draw the ground in your own engine.
#pragma once

#include "Map.h"
#include "Program.h"

#include <cstddef>

class FGroundRenderer {
public:
    /// What the last frame did.
    size_t Built = 0, Drawn = 0, Triangles = 0;
    FGroundView View;
    std::vector<FGroundPatchDraw> Patches;

    FGroundRenderer() { Check(FGroundView::Create({.ErrorPixels = 1.5F, .CellPixels = 12}, View)); }

    /// Builds every job from the snapshot that the view saw, and before the next draw. Otherwise cracks would open.
    void Update(const FGroundQuery& Query, const FCamera& Camera) {
        const FGroundCamera Lens{ToWorld(Camera.Eye), FCamera::kVerticalDegrees, double(Camera.Height)};
        Check(View.Update(Query, &Lens));
        for (uint32_t Slot = 0; View.NextDropped(Slot);) {
            // Its buffers are kept for the next patch that gets the slot.
        }
        const FGroundMesher Mesher(Query);
        Built = 0;
        for (FGroundPatchJob Job; View.Next(Job); ++Built) {
            Build(Mesher, Job);
        }
        Patches.resize(View.Patches(nullptr, 0));
        View.Patches(Patches.data(), Patches.size());
    }

    void Draw(const FProgram& Program, const FCamera& Camera) {
        const GLint Morph = Program.Find("Morph"), Level = Program.Find("Level");
        Drawn = Triangles = 0;
        glFrontFace(GL_CW); // The frame is left-handed.
        glEnable(GL_CULL_FACE);
        for (const FGroundPatchDraw& Patch : Patches) {
            if (Camera.Sees(Patch.Bounds)) {
                const FSlot& Slot = Slots[Patch.Slot];
                glUniform1fv(Morph, 5, Patch.Morph);
                glUniform1i(Level, Patch.Patch.Level);
                glBindVertexArray(Slot.Array);
                glDrawElements(GL_TRIANGLES, GLsizei(Slot.IndexCount), GL_UNSIGNED_SHORT, nullptr);
                ++Drawn;
                Triangles += Slot.IndexCount / 3;
            }
        }
        glDisable(GL_CULL_FACE);
    }

private:
    struct FVertex {
        float Position[3], Normal[3], Morphs[2], MorphNormal[3];
        uint8_t Paint[4], Class, Loose;
    };

    struct FSlot {
        GLuint Array = 0, Vertices = 0, Indices = 0;
        size_t IndexCount = 0;
    };

    static FSlot MakeSlot() {
        FSlot Slot;
        glGenVertexArrays(1, &Slot.Array);
        glGenBuffers(1, &Slot.Vertices);
        glGenBuffers(1, &Slot.Indices);
        glBindVertexArray(Slot.Array);
        glBindBuffer(GL_ARRAY_BUFFER, Slot.Vertices);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, Slot.Indices);
        const auto Attribute = [](GLuint Location, GLint Count, GLenum Type, size_t Offset) {
            glEnableVertexAttribArray(Location);
            // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
            glVertexAttribPointer(Location, Count, Type, GL_FALSE, sizeof(FVertex), reinterpret_cast<void*>(Offset));
        };
        Attribute(0, 3, GL_FLOAT, offsetof(FVertex, Position));
        Attribute(1, 3, GL_FLOAT, offsetof(FVertex, Normal));
        Attribute(2, 2, GL_FLOAT, offsetof(FVertex, Morphs));
        Attribute(3, 3, GL_FLOAT, offsetof(FVertex, MorphNormal));
        Attribute(4, 4, GL_UNSIGNED_BYTE, offsetof(FVertex, Paint));
        Attribute(5, 2, GL_UNSIGNED_BYTE, offsetof(FVertex, Class));
        return Slot;
    }

    void Build(const FGroundMesher& Mesher, const FGroundPatchJob& Job) {
        while (Slots.size() <= Job.Slot) {
            Slots.push_back(MakeSlot());
        }
        FSlot& Slot = Slots[Job.Slot];
        glBindVertexArray(Slot.Array);
        if (Job.What != EGroundChangeWhat::None) {
            FVertex Vertices[kPatchVertices];
            Check(Mesher.Vertices(Job.Patch, {.Positions = {Vertices->Position, sizeof(FVertex)},
                                              .Normals = {Vertices->Normal, sizeof(FVertex)},
                                              .Morphs = {Vertices->Morphs, sizeof(FVertex)},
                                              .MorphNormals = {Vertices->MorphNormal, sizeof(FVertex)},
                                              .Paint = {Vertices->Paint, sizeof(FVertex)},
                                              .Classes = {&Vertices->Class, sizeof(FVertex)},
                                              .Loose = {&Vertices->Loose, sizeof(FVertex)}}));
            glBindBuffer(GL_ARRAY_BUFFER, Slot.Vertices);
            glBufferData(GL_ARRAY_BUFFER, sizeof Vertices, Vertices, GL_DYNAMIC_DRAW);
        }
        uint16_t Indices[kPatchMaxIndices];
        Check(Mesher.Indices(Job.Patch, Indices, Slot.IndexCount));
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, GLsizeiptr(Slot.IndexCount * sizeof *Indices), Indices, GL_DYNAMIC_DRAW);
    }

    std::vector<FSlot> Slots;
};
