// Reads a JSON list of scenes, as scene.go writes them, has Skia draw each, and writes a list of results.
'use strict';
const fs = require('fs');

// build returns a shader or a blender, or throws Skia's message. All that must be freed goes in owned.
function build(kit, node, owned) {
  const own = object => (owned.push(object), object);
  if (node.Image) {
    const {Pix, Rect: {Max: {X: width, Y: height}}} = node.Image;
    const image = own(kit.MakeImage(layout(kit, width, height), Buffer.from(Pix, 'base64'), 4 * width));
    const tile = [kit.TileMode.Clamp, kit.TileMode.Repeat, kit.TileMode.Mirror, kit.TileMode.Decal];
    const {Linear, TileX, TileY} = node.Sampling;
    const filter = Linear ? kit.FilterMode.Linear : kit.FilterMode.Nearest;
    return own(image.makeShaderOptions(tile[TileX], tile[TileY], filter, kit.MipmapMode.None));
  }
  let message;
  const make = node.Blender ? kit.RuntimeEffect.MakeForBlender : kit.RuntimeEffect.Make;
  const effect = make(node.Source, text => { message = text; });
  if (!effect) {
    throw new Error(message);
  }
  own(effect);
  const uniforms = new Float32Array(effect.getUniformFloatCount());
  for (let i = 0; i < effect.getUniformCount(); i++) {
    uniforms.set(node.Uniforms?.[effect.getUniformName(i)] ?? [], effect.getUniform(i).slot);
  }
  const children = (node.Children ?? []).map(child => build(kit, child, owned));
  return own(node.Blender ? effect.makeBlender(uniforms) : effect.makeShaderWithChildren(uniforms, children));
}

function layout(kit, width, height) {
  const {ColorType, AlphaType, ColorSpace} = kit;
  return {width, height, colorType: ColorType.RGBA_8888, alphaType: AlphaType.Premul, colorSpace: ColorSpace.SRGB};
}

// seconds returns the processor time that an action takes.
function seconds(action) {
  const start = process.cpuUsage();
  action();
  const {user, system} = process.cpuUsage(start);
  return (user + system) / 1e6;
}

function draw(kit, scene, owned) {
  const pixels = kit.Malloc(Uint8Array, 4 * scene.Width * scene.Height);
  const surface = kit.MakeRasterDirectSurface(layout(kit, scene.Width, scene.Height), pixels, 4 * scene.Width);
  const canvas = surface.getCanvas();
  const paint = new kit.Paint();
  owned.push(paint, surface, {delete: () => kit.Free(pixels)});
  paint.setBlendMode(kit.BlendMode.Src);
  pixels.toTypedArray().fill(0);
  const result = {};
  result.FirstPixel = seconds(() => {
    const made = build(kit, scene.Root, owned);
    if (scene.Root.Blender) {
      paint.setShader(build(kit, scene.Destination, owned));
      canvas.drawPaint(paint);
      paint.setShader(build(kit, scene.Input, owned));
      paint.setBlender(made);
    } else {
      paint.setShader(made);
      canvas.drawRect(kit.LTRBRect(0, 0, 1, 1), paint);
    }
  });
  result.Frame = seconds(() => canvas.drawPaint(paint));
  result.Pixels = Buffer.from(pixels.toTypedArray()).toString('base64');
  return result;
}

require('canvaskit-wasm')().then(kit => {
  const results = JSON.parse(fs.readFileSync(0, 'utf8')).map(scene => {
    const owned = [];
    try {
      return draw(kit, scene, owned);
    } catch (error) {
      return {Error: error.message};
    } finally {
      owned.forEach(object => object?.delete());
    }
  });
  process.stdout.write(JSON.stringify(results));
});
