# The columns listed here are the ones read. Only what is tagged optional may be absent. Anything else is ignored.
sources:
  - name: eicu
    description: The eICU Collaborative Research Database 2.0.
    tables:
      - name: patient
        description: One row per stay in a unit.
        columns:
          - name: patientunitstayid
          - name: patienthealthsystemstayid
          - name: uniquepid
          - name: gender
          - name: age
          - name: ethnicity
          - name: hospitalid
          - name: unittype
          - name: admissionweight
          - name: hospitaladmitoffset
          - name: hospitaldischargeoffset
          - name: hospitaldischargestatus
          - name: hospitaldischargeyear
          - name: unitdischargeoffset
          - name: unitdischargestatus
      - name: infusiondrug
        description: Rates, charted as points.
        columns:
          - name: patientunitstayid
          - name: infusionoffset
          - name: drugname
          - name: drugrate
      - name: lab
        description: Laboratory results and bedside glucose.
        columns:
          - name: patientunitstayid
          - name: labresultoffset
          - name: labname
          - name: labresult
          - name: labresulttext
          - name: labmeasurenamesystem
          - name: labresultrevisedoffset
      - name: nursecharting
        description: Bedside glucose, which some hospitals chart only here.
        config: {tags: [optional]}
        columns:
          - name: patientunitstayid
          - name: nursingchartoffset
          - name: nursingchartcelltypevalname
          - name: nursingchartvalue
      - name: diagnosis
        description: The list of problems.
        config: {tags: [optional]}
        columns:
          - name: patientunitstayid
          - name: icd9code
      - name: pasthistory
        description: Earlier illness, of which diabetes is read.
        config: {tags: [optional]}
        columns:
          - name: patientunitstayid
          - name: pasthistorypath
