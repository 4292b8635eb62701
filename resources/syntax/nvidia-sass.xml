<?xml version="1.0" encoding="UTF-8"?>
<language name="NVIDIA SASS" version="1" kateversion="5.62" section="Sources" extensions="" license="MIT">
  <highlighting>
    <contexts>
      <context name="Start" attribute="Normal" lineEndContext="#stay" fallthroughContext="Operands">
        <DetectSpaces/>
        <RegExpr attribute="Label" String="[\w$.]+:$"/>
        <RegExpr attribute="Predicate" String="@!?U?P\w+"/>
        <RegExpr attribute="Opcode" context="Operands" String="[A-Z][A-Z0-9_]*"/>
      </context>
      <context name="Operands" attribute="Normal" lineEndContext="#pop">
        <RegExpr attribute="Label" String="`\([^)]*\)"/>
        <RegExpr attribute="Modifier" String="\.\w+"/>
        <RegExpr attribute="Predicate" String="\bU?P(\d+|T)\b"/>
        <RegExpr attribute="Register" String="\b(U?R(\d+|Z)|SRZ|SR_\w+)\b"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="-?(0x[0-9a-f]+|\d+(\.\d+)?(e[-+]\d+)?)"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Normal" defStyleNum="dsNormal"/>
      <itemData name="Opcode" defStyleNum="dsKeyword"/>
      <itemData name="Modifier" defStyleNum="dsDataType"/>
      <itemData name="Register" defStyleNum="dsVariable"/>
      <itemData name="Predicate" defStyleNum="dsBuiltIn"/>
      <itemData name="Number" defStyleNum="dsDecVal"/>
      <itemData name="Label" defStyleNum="dsFunction"/>
    </itemDatas>
  </highlighting>
</language>
