// Draws the ground, the truck and the sky.
#pragma once

#include "Game.h"

class FScene {
public:
    FScene() { glGenVertexArrays(1, &NoVertices); }

    void Draw(FGame& Game) const {
        const float Haze = 3 * std::max(Game.SizeX, Game.SizeY);
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_LEQUAL);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);

        Ground.Use(Game.Camera, Haze);
        const FWorldXYZ At = Game.Pointer.value_or(FWorldXYZ{});
        Ground.Set("Brush", ToVector({At.X, At.Y, Game.Pointer && !Game.bDriving ? Game.Editor.Radius : 0}));
        Ground.Set("ToTruck", Game.Truck.Pose().inverse());
        Ground.Set("ShowPatches", int(Game.bShowPatches));
        Ground.Set("ChangeCount", Game.bShowJournal ? int(Game.Changes.size()) : 0);
        if (!Game.Changes.empty()) {
            glUniform4fv(Ground.Find("Changes"), GLsizei(Game.Changes.size()), Game.Changes[0].data());
        }
        Game.Ground.Draw(Ground, Game.Camera);

        glBindVertexArray(NoVertices);
        Prism.Use(Game.Camera, Haze);
        DrawTruck(Game.Truck);
        Sky.Use(Game.Camera, Haze);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }

private:
    void DrawTruck(const FTruck& Truck) const {
        const btVector3 Orange(0.8F, 0.2F, 0.015F), Black(0.02F, 0.02F, 0.02F), Steel(0.3F, 0.3F, 0.3F);
        Prism.Set("Pose", Truck.Pose());
        DrawPrism(4, {0, 0, -0.15F}, {2.5F, 0.85F, 0.15F}, Black);
        DrawPrism(4, {1.4F, 0, 0.35F}, {1, 1, 0.35F}, Orange);
        DrawPrism(4, {1.05F, 0, 0.95F}, {0.6F, 0.93F, 0.25F}, {0.03F, 0.08F, 0.13F});
        DrawPrism(4, {1.05F, 0, 1.25F}, {0.66F, 1, 0.05F}, Orange);
        DrawPrism(4, {-1.05F, 0, 0.15F}, {1.35F, 0.9F, 0.15F}, Steel);
        for (const float Side : {-1.0F, 1.0F}) {
            DrawPrism(4, {-1.05F, 0.97F * Side, 0.45F}, {1.38F, 0.07F, 0.3F}, Orange);
            DrawPrism(4, {-1.05F + 1.3F * Side, 0, 0.45F}, {0.06F, 0.95F, 0.29F}, Orange);
            DrawPrism(4, {2.4F, 0.7F * Side, 0.4F}, {0.03F, 0.17F, 0.1F}, {3, 3, 2});
        }
        for (int Index = 0; Index < 4; ++Index) {
            Prism.Set("Pose", Truck.WheelPose(Index));
            DrawPrism(16, {0, 0, 0}, {FTruck::kWheelRadius, 0.24F, FTruck::kWheelRadius}, Black);
            DrawPrism(6, {0, 0, 0}, {0.24F, 0.26F, 0.24F}, Steel);
        }
    }

    void DrawPrism(int Sides, const btVector3& Centre, const btVector3& Half, const btVector3& Colour) const {
        Prism.Set("Sides", Sides);
        Prism.Set("Centre", Centre);
        Prism.Set("Half", Half);
        Prism.Set("Colour", Colour);
        glDrawArrays(GL_TRIANGLES, 0, 12 * Sides);
    }

    FProgram Ground{kGroundVertexShader, kGroundFragmentShader}, Sky{kSkyVertexShader, kSkyFragmentShader},
        Prism{kPrismVertexShader, kPrismFragmentShader};
    GLuint NoVertices = 0;
};
