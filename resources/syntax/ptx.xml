<?xml version="1.0" encoding="UTF-8"?>
<language name="PTX" version="1" kateversion="5.62" section="Sources" extensions="*.ptx" license="MIT">
  <highlighting>
    <contexts>
      <context name="Start" attribute="Normal" lineEndContext="#stay" fallthroughContext="Operands">
        <DetectSpaces/>
        <RegExpr attribute="Label" String="[\w$]+:$"/>
        <RegExpr attribute="Predicate" String="@!?%?\w+"/>
        <RegExpr attribute="Opcode" context="Operands" String="[a-z][a-z0-9]*(?=[.\s;])"/>
      </context>
      <context name="Operands" attribute="Normal" lineEndContext="#pop">
        <RegExpr attribute="Modifier" String="\.\w[\w:]*"/>
        <RegExpr attribute="Predicate" String="%p\d+"/>
        <RegExpr attribute="Register" String="%\w+(\.[xyz]\b)?"/>
        <RegExpr attribute="Label" String="\$[\w$]+"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="-?\d\w*"/>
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
