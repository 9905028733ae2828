// The Dear ImGui panel.
#pragma once

#include "Game.h"

#include <imgui.h>

inline void ShowPanel(FGame& Game) {
    FEditor& Editor = Game.Editor;
    ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
    ImGui::Begin("Playground", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
    for (const FTool& Tool : kTools) {
        if ((&Tool - kTools) % 4 != 0) {
            ImGui::SameLine();
        }
        if (ImGui::Selectable(Tool.Name, Editor.Tool == &Tool, 0, {58, 0})) {
            Editor.Tool = &Tool;
        }
    }
    ImGui::Separator();
    const ImGuiSliderFlags Flags = ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp;
    ImGui::PushItemWidth(190);
    ImGui::SliderFloat("Size", &Editor.Radius, Game.Cell, 200 * Game.Cell, "%.2f m", Flags);
    ImGui::SliderFloat("Strength", &Editor.Strength, 0.02F, 30, "%.2f m", Flags);
    if (Editor.Tool->Brush == EBrushKind::Paint) {
        ImGui::Combo("Layer", &Editor.Layer, "Grass\0Dirt\0Asphalt\0Concrete\0");
    } else if (Editor.Tool->Brush == EBrushKind::PaintChannel) {
        ImGui::RadioButton("Soil", &Editor.Class, 0);
        ImGui::RadioButton("Gravel", &Editor.Class, kGravelClass);
        ImGui::RadioButton("Rock, which no tool digs", &Editor.Class, kRockClass);
        ImGui::RadioButton("Hole", &Editor.Class, kHoleClass);
    } else if (Editor.Tool->Use == EUse::Road) {
        ImGui::TextUnformatted("Click points, then press Enter.");
    }
    ImGui::PopItemWidth();
    for (const auto& [Label, Key] :
         {std::pair{"Undo", SDLK_z}, {"Redo", SDLK_y}, {"Save", SDLK_F5}, {"Load", SDLK_F9}}) {
        if (ImGui::Button(Label)) {
            Game.Command(Key);
        }
        ImGui::SameLine();
    }
    ImGui::Checkbox("Drive", &Game.bDriving);
    ImGui::Checkbox("Journal", &Game.bShowJournal);
    ImGui::SameLine();
    ImGui::Checkbox("Patches", &Game.bShowPatches);
    ImGui::SameLine();
    ImGui::Checkbox("Costs", &Game.bShowCosts);
    if (Game.bShowCosts) {
        ImGui::Text("Edits   %6.2f ms\nPhysics %6.2f ms", Game.Edit_ms, Game.Physics_ms);
        ImGui::Text("Mesh    %6.2f ms, %zu patches built", Game.Mesh_ms, Game.Ground.Built);
        ImGui::Text("Draw    %6.2f ms, %zu of %zu patches", Game.Draw_ms, Game.Ground.Drawn,
                    Game.Ground.Patches.size());
        ImGui::Text("%zu triangles", Game.Ground.Triangles);
    }
    ImGui::TextDisabled("WASD, Q, E: move. Right button: look.\nTab: drive. T: fetch the truck.");
    if (!Editor.Message.empty()) {
        ImGui::TextWrapped("%s", Editor.Message.c_str());
    }
    ImGui::End();

    for (const FFeaturePoint& Point : Editor.RoadPoints) {
        const btVector3 At = Game.Camera.PixelOf(Game.OnGround(float(Point.X_mm) / 1000, float(Point.Y_mm) / 1000));
        if (At.z() > 0) {
            ImGui::GetBackgroundDrawList()->AddCircleFilled({At.x(), At.y()}, 5, IM_COL32_WHITE);
        }
    }
}
