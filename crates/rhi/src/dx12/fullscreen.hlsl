// One triangle over the viewport for each layer. SAMPLES is defined before this.

cbuffer Constants : register(b0) { float4 source_rect; };

struct Covered {
    float2 uv : UV;
    nointerpolation uint layer : LAYER;
    float4 position : SV_Position;
};

// It starts as Covered does, because stages are joined by position.
struct Layered {
    float2 uv : UV;
    nointerpolation uint layer : LAYER;
    float4 position : SV_Position;
    uint target : SV_RenderTargetArrayIndex;
};

Layered cover(uint vertex : SV_VertexID, uint layer : SV_InstanceID) {
    float2 corner = float2((vertex & 1) * 2, vertex & 2);
    float4 position = float4(corner.x * 2 - 1, 1 - corner.y * 2, 0, 1);
    Layered result = { source_rect.xy + corner * source_rect.zw, layer, position, layer };
    return result;
}

#if SAMPLES == 1

Texture2DArray<float4> source : register(t0);
SamplerState bilinear : register(s0);

float4 color(Covered covered) : SV_Target {
    return source.SampleLevel(bilinear, float3(covered.uv, covered.layer), 0);
}

#else

Texture2DMSArray<float4> source : register(t0);

float4 color(Covered covered) : SV_Target {
    float4 sum = 0;
    [unroll] for (int i = 0; i < SAMPLES; i++) {
        sum += source.Load(int3(covered.position.xy, covered.layer), i);
    }
    return sum / SAMPLES;
}

float depth(Covered covered) : SV_Depth {
    return source.Load(int3(covered.position.xy, covered.layer), 0).r;
}

#endif
