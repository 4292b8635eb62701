<?xml version="1.0" encoding="UTF-8"?>
<language name="CUDA" version="1" kateversion="5.62" section="Sources" extensions="*.cu;*.cuh" license="MIT">
  <highlighting>
    <list name="control">
      <item>break</item><item>case</item><item>catch</item><item>continue</item><item>default</item>
      <item>do</item><item>else</item><item>for</item><item>goto</item><item>if</item>
      <item>return</item><item>switch</item><item>throw</item><item>try</item><item>while</item>
    </list>
    <list name="keywords">
      <item>alignas</item><item>alignof</item><item>asm</item><item>class</item><item>concept</item>
      <item>const_cast</item><item>consteval</item><item>constexpr</item><item>decltype</item><item>delete</item>
      <item>enum</item><item>explicit</item><item>extern</item><item>false</item><item>friend</item>
      <item>inline</item><item>namespace</item><item>new</item><item>noexcept</item><item>nullptr</item>
      <item>operator</item><item>private</item><item>protected</item><item>public</item><item>reinterpret_cast</item>
      <item>requires</item><item>sizeof</item><item>static_assert</item><item>static_cast</item><item>struct</item>
      <item>template</item><item>this</item><item>true</item><item>typedef</item><item>typename</item>
      <item>union</item><item>using</item><item>virtual</item>
    </list>
    <list name="types">
      <item>auto</item><item>bool</item><item>char</item><item>const</item><item>double</item>
      <item>float</item><item>int</item><item>long</item><item>mutable</item><item>register</item>
      <item>short</item><item>signed</item><item>size_t</item><item>static</item><item>unsigned</item>
      <item>void</item><item>volatile</item><item>uint</item><item>dim3</item><item>half</item>
      <item>half2</item><item>__half</item><item>__half2</item><item>__nv_bfloat16</item><item>__nv_bfloat162</item>
    </list>
    <list name="qualifiers">
      <item>__global__</item><item>__device__</item><item>__host__</item><item>__shared__</item><item>__constant__</item>
      <item>__managed__</item><item>__restrict__</item><item>__forceinline__</item><item>__noinline__</item><item>__launch_bounds__</item>
      <item>__maxnreg__</item><item>__align__</item><item>__grid_constant__</item><item>__cluster_dims__</item>
    </list>
    <list name="builtins">
      <item>threadIdx</item><item>blockIdx</item><item>blockDim</item><item>gridDim</item><item>warpSize</item>
    </list>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <Detect2Chars attribute="Comment" context="LineComment" char="/" char1="/"/>
        <Detect2Chars attribute="Comment" context="BlockComment" char="/" char1="*"/>
        <RegExpr attribute="Preprocessor" String="#\s*include\s*&lt;[^&gt;]*&gt;|#\s*\w+" firstNonSpace="true"/>
        <keyword attribute="Control" String="control"/>
        <keyword attribute="Keyword" String="keywords"/>
        <keyword attribute="Type" String="types"/>
        <keyword attribute="Qualifier" String="qualifiers"/>
        <keyword attribute="BuiltIn" String="builtins"/>
        <RegExpr attribute="Type" String="\b(u?(char|short|int|long|longlong)|float|double)[1-4]\b|\bu?int(8|16|32|64)_t\b"/>
        <RegExpr attribute="BuiltIn" String="\b(__\w+|atomic[A-Z]\w*)(?=\s*\()"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="\.?\d([eEpP][-+]|[\w.'])*"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;?|'(\\.|[^'\\])*'"/>
      </context>
      <context name="LineComment" attribute="Comment" lineEndContext="#pop">
        <LineContinue attribute="Comment"/>
      </context>
      <context name="BlockComment" attribute="Comment" lineEndContext="#stay">
        <Detect2Chars attribute="Comment" context="#pop" char="*" char1="/"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Normal" defStyleNum="dsNormal"/>
      <itemData name="Control" defStyleNum="dsControlFlow"/>
      <itemData name="Keyword" defStyleNum="dsKeyword"/>
      <itemData name="Type" defStyleNum="dsDataType"/>
      <itemData name="Qualifier" defStyleNum="dsExtension"/>
      <itemData name="BuiltIn" defStyleNum="dsBuiltIn"/>
      <itemData name="Number" defStyleNum="dsDecVal"/>
      <itemData name="String" defStyleNum="dsString"/>
      <itemData name="Comment" defStyleNum="dsComment"/>
      <itemData name="Preprocessor" defStyleNum="dsPreprocessor"/>
    </itemDatas>
  </highlighting>
</language>
