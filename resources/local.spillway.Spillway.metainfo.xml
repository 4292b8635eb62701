<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <!-- An id must look like a reversed domain name. Spillway has none, and "local" is nobody's. -->
  <id>local.spillway.Spillway</id>
  <name>Spillway</name>
  <summary>See what a CUDA kernel's registers cost</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-only</project_license>
  <description>
    <p>
      Type or open a CUDA kernel, and its registers, spills, PTX and SASS follow as you edit. A sweep compiles it under
      a range of register caps, launches each build, charts speed against occupancy and ends with a verdict.
    </p>
    <p>It needs a CUDA toolkit. Launches need an NVIDIA GPU; everything else works without one.</p>
  </description>
  <launchable type="desktop-id">spillway.desktop</launchable>
  <icon type="stock">spillway</icon>
  <categories>
    <category>Development</category>
    <category>Profiling</category>
  </categories>
  <provides>
    <binary>spillway</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
